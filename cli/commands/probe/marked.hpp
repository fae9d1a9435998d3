#pragma once
#include <perfregion.h>

namespace perfregion::probe {

// In a function of its own, so that the compiler moves nothing of the caller's into the region.
template <class Work>
[[gnu::noinline]] void marked(const char* region, Work work) {
    region_begin(region);
    work();
    region_end(region);
}

}  // namespace perfregion::probe
