// A process that is about to confine itself gets its file and its counters while it still can.
#pragma once
#include <span>

#include "preload/support/seccomp.hpp"

namespace perfregion {

// Before it loses the right to make or grow files. Does nothing unless its code has markers or hooks, so that
// other processes leave no trace.
void prepare_for_confinement();

// Before it installs a seccomp filter. An empty program stands for SECCOMP_MODE_STRICT.
void prepare_for_filter(std::span<const sock_filter> program, NewFilter& filter);

}  // namespace perfregion
