// The pairs of events whose quotient means something. A generic name counts something else on each vendor's
// CPUs, so each pair says where it holds.
#pragma once
#include <string_view>

#include "events/cpu_model.hpp"

namespace perfregion {

// Misses over accesses, and misses for each thousand instructions.
struct MissRatio {
    std::string_view key;
    std::string_view title;
    std::string_view misses;
    std::string_view accesses;  // empty where only the misses are what the title says
    Vendors vendors = vendor::kAll;
};

// Of the rows with one key, the first whose events are counted is used.
inline constexpr MissRatio kMissRatios[] = {
    {"l1", "L1 miss", "L1-dcache-load-misses", "L1-dcache-loads"},
    {"l1", "L1 miss", "cache-misses", "cache-references", vendor::kArm},
    {"l1i", "L1i miss", "L1-icache-load-misses", "L1-icache-loads"},
    {"l2", "L2 miss", "L2-misses", "L2-references"},
    {"l2", "L2 miss", "cache-misses", "cache-references", vendor::kAmd},
    {"llc", "LLC miss", "LLC-load-misses", "LLC-loads"},
    {"llc", "LLC miss", "cache-misses", "cache-references", vendor::kIntel},
    {"dtlb", "dTLB miss", "dTLB-load-misses", "dTLB-loads", vendor::kIntel | vendor::kArm},
    {"dtlb", "dTLB miss", "dTLB-load-misses", "L1-dcache-loads"},
    {"itlb", "iTLB miss", "iTLB-load-misses", "iTLB-loads", vendor::kArm},
    {"itlb", "iTLB miss", "iTLB-load-misses", ""},
    {"branch", "branch miss", "branch-misses", "branches"},
};

}  // namespace perfregion
