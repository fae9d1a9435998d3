// The begin and the end of a hooked call, and of a run of a loop. The trampolines in common/arch/hooks/ call
// them.
#pragma once
#include "common/settings/settings.hpp"
#include "preload/bracket/thread.hpp"

namespace perfregion {

void take_hooked_ops_from(OpsSource source);

// For a call that has no result, as it does not return. The caller holds the gate, which this opens.
void end_left_call(Thread& thread, const Hook& hook, uintptr_t stack);

}  // namespace perfregion
