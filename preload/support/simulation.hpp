// What the library tells the simulator, so that the program's counts are as they would be without us.
// Outside the simulator, each does nothing.
#pragma once
#include <cstdint>
#include <span>

#include "common/plan/layout.hpp"

namespace perfregion {

// Tells it where the library is. Comes before our first mapping, which it then keeps away from the program's.
void greet_simulator();
bool is_simulated();

// The models see nothing of this thread while it is muted.
void name_mute_flag();

// For --hot, whose counts refer to the nodes in it.
void name_process_file(const char* name);

// Thunks and displaced code, until they are unmapped.
void name_hook_code(std::span<const uint8_t> code);
// `lacks_jumps`: calibration assumes a jump to it and one back, which the simulator is to count in their
// place.
void name_thunk(uintptr_t thunk, uintptr_t function, bool lacks_jumps = false);
void name_displaced_code(uintptr_t code, std::span<const plan::StandIn> stand_ins, uintptr_t bias);

}  // namespace perfregion
