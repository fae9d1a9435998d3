#pragma once

namespace perfregion {

// Reads the settings and opens this thread's counters, once. It runs from the library's constructor, or
// from a marker in an earlier one. Returns false if the library cannot work in this process.
bool start_library();

}  // namespace perfregion
