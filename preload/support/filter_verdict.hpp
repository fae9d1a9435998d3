// Runs a seccomp filter's program on a system call whose arguments are not known.
#pragma once
#include <linux/filter.h>

#include <span>

namespace perfregion {

// True if some arguments are allowed, and the worst that any others get is an error. One caller at a time.
bool is_worth_calling(std::span<const sock_filter> program, long call);

}  // namespace perfregion
