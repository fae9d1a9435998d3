// The caches that --mode simulate models.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

namespace perfregion {

struct CacheSize {
    uint64_t bytes;
    uint64_t ways;
};

// Fixed by default, so that runs on different machines compare.
struct Geometry {
    CacheSize l1d{32 << 10, 8};
    CacheSize l1i{32 << 10, 8};
    CacheSize l2{1 << 20, 16};
    CacheSize llc{8 << 20, 16};
    CacheSize dtlb{1536, 12};  // in entries
    uint64_t line = 64;
};

// The value of --cache: `host`, or changes such as `l1=48K:12,llc=32M`, or both. Throws a LaunchError.
Geometry parse_geometry(std::string_view text);

// As --cache takes it.
std::string to_string(const Geometry& geometry);

}  // namespace perfregion
