#pragma once
#include <cstdint>

namespace perfregion {

// region_last(). It never sets a thread up, and makes no system call.
int read_last(const char* region, const char* event, uint64_t* value);

}  // namespace perfregion
