// Which instructions are ours, so that their samples go to no line of the program.
#pragma once
#include <cstdint>
#include <span>

namespace perfregion::sampling {

// For thunks and displaced instructions, which lie in no file. Before they first run.
void add_own_code(std::span<const uint8_t> code);

bool is_own_code(uintptr_t address);

}  // namespace perfregion::sampling
