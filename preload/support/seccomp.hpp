// What we know of the program's seccomp filters. Asking makes no system call, since a filter could punish it.
#pragma once
#include <atomic>

namespace perfregion {

inline constinit std::atomic<bool> saw_seccomp_filter;

// Whether the program has installed a filter, through libc, since the library was loaded.
inline bool has_new_seccomp_filter() { return saw_seccomp_filter; }

}  // namespace perfregion
