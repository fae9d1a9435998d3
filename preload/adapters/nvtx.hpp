// NVTX's push and pop ranges.
#pragma once
#include <cstdint>

namespace perfregion {

// Gives one of a client module's tables, by its number.
using NvtxTables = const void* (*)(uint32_t number);

// Puts our functions into them. Returns false to decline.
bool serve_nvtx(NvtxTables tables);

// Likewise for one of its extensions. That of payloads pushes and pops the same ranges.
struct NvtxExtension;
bool serve_nvtx_extension(const NvtxExtension* extension);

}  // namespace perfregion
