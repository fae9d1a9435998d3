// What we know of the program's seccomp filters. Each is read as the program installs it, and the calls that
// it could punish go into sys::forbidden. Asking makes no system call.
#pragma once
#include <linux/filter.h>

#include <bitset>
#include <span>

#include "common/base/sys.hpp"

namespace perfregion {

// Whether the program has installed a filter, through libc, since the library started; or has inherited one,
// from a process of the run, that forbids starting another process.
bool has_new_seccomp_filter();

// Before the library's first system call.
void adopt_inherited_filters();

// A filter is obeyed from before it is installed, since it may reach other threads at once.
class NewFilter {
public:
    // An empty program stands for SECCOMP_MODE_STRICT. Holds the set-up lock.
    void read(std::span<const sock_filter> program);
    bool forbids(long call) const { return forbidden_[call]; }
    void obey();
    // If the kernel has refused it.
    void withdraw();

private:
    using Calls = std::bitset<sys::kCallNumbers>;
    Calls forbidden_;  // by this one, and not before
    bool is_first_ = false;
};

}  // namespace perfregion
