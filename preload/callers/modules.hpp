// Turns addresses into places in files, which mean the same in every process.
#pragma once
#include "preload/storage/store.hpp"

namespace perfregion {

// Records the file too, unless it was lately. One thread at a time.
layout::CodeAddress locate(Store& store, uintptr_t return_address);

}  // namespace perfregion
