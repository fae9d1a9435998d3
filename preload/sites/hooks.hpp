// What the code that patches functions needs from the code that measures them.
#pragma once
#include <cstdint>

#include "preload/sites/hook.hpp"

namespace perfregion {

// Null past kMaxHooks, or past kMaxLaps names for laps. The caller sets `original`, and what else
// it knows. Not thread-safe. A function with both kinds of hook reaches the lap's first, whose `original`
// is the thunk of the other.
Hook* new_hook(Origin origin, const char* name);

bool has_hooks();

// Where a thunk jumps, with its Hook pushed on x86-64, and in x17 on arm64. Calibration assumes these shapes:
//
//             x86-64                             arm64
//   entry     jmp thunk                          b thunk
//   thunk     push [hook]; jmp [hook_entry]      ldr x17, hook; ldr x16, hook_entry; br x16
//   original  displaced code; jmp [rest]         displaced instruction; b rest
extern "C" void perfregion_hook_entry();

// What a loop's probes call: see common/arch/hooks/x86_64.S. Other architectures have none.
extern "C" [[gnu::weak]] void perfregion_probe_begin();
extern "C" [[gnu::weak]] void perfregion_probe_end();

}  // namespace perfregion
