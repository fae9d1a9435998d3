// Memory that is never given back, and that a forked child keeps. It takes no lock.
#pragma once
#include <cstddef>
#include <string_view>

namespace perfregion {

// Zeroed and faulted in, or null.
void* allocate_lasting(size_t size);
// Null too if that would take a system call.
void* allocate_lasting_at_hand(size_t size);

// A copy of both, ended by NUL; or null.
const char* keep_text(std::string_view first, std::string_view second = {});

}  // namespace perfregion
