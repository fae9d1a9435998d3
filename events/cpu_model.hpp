// Which design a core is, since a raw code means something else on each.
#pragma once
#include <cstdint>
#include <string_view>

#include "common/base/text.hpp"

namespace perfregion {

// A bit for each design, so that a code can name all that share it. 0 is a design that we do not know.
using Designs = uint32_t;
namespace design {
inline constexpr Designs kHaswell = 1, kBroadwell = 2, kSkylake = 4, kIceLake = 8, kGoldenCove = 16;
inline constexpr Designs kZen1 = 32, kZen2 = 64, kZen3 = 128, kZen4 = 256;
inline constexpr Designs kNeoverseSve = 512;  // V1 and N2
}  // namespace design

// VENDOR-FAMILY-MODEL as perf writes it, with the model in hexadecimal: GenuineIntel-6-8f. For Arm the
// implementer and the part stand there: Arm-65-d40. PERFREGION_CPU overrides it.
using CpuId = Text<64>;

// `cpus` is the list of a core PMU, and tells Arm's core types apart.
CpuId cpu_id(std::string_view cpus = {});

Designs design_of(const CpuId& id, std::string_view pmu);

inline bool is_intel(const CpuId& id) { return id.view().starts_with("GenuineIntel-"); }

}  // namespace perfregion
