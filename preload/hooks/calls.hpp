// The begin and the end of a hooked call, and of a run of a loop. The trampolines in common/arch/hooks/ call
// them.
#pragma once
#include "common/settings/rules.hpp"
#include "preload/bracket/thread.hpp"

namespace perfregion {

void prepare_hooked_calls(const Rules& rules);

// For a call that has no result, as it does not return. The caller holds the gate, which this opens.
void end_left_call(Thread& thread, const Hook& hook, uintptr_t stack);

}  // namespace perfregion
