// The loops with which `perfregion calibrate` checks the top-down shares and the FLOPs.
#pragma once
#include <cstdint>

namespace perfregion::probe {

// Each is both a set of events and the argument that runs its loops.
inline constexpr const char* kTopDownLoops = "topdown";
inline constexpr const char* kFlopLoop = "flops";

inline constexpr const char* kChaseRegion = "chase of pointers";
inline constexpr const char* kBranchRegion = "random branch";
inline constexpr const char* kAdditionRegion = "independent additions";
inline constexpr const char* kFlopRegion = "known arithmetic";

// Of all calls. Both are 0 if the loop did not run.
struct LoopResults {
    uint64_t flops;
    uint64_t vector_flops;
};

}  // namespace perfregion::probe
