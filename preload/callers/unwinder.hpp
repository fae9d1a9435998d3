// Walks the stack with a copy of libunwind that the program cannot see, and that shares nothing with it.
#pragma once
#include <cstdint>
#include <span>

#include "common/arch/hooks/frames.hpp"
#include "common/base/text.hpp"

namespace perfregion {

Problem load_unwinder();

// Fills the start of `addresses` with those of the program's frames outside `from`, and returns how many.
// One thread at a time, with signals blocked.
size_t unwind(const arch::FrameRegisters& from, std::span<uintptr_t> addresses, size_t skipped_frames);

}  // namespace perfregion
