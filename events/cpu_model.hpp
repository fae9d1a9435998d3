// Which CPU this is, since a raw code means something else on each.
#pragma once
#include <cstdint>
#include <string_view>

#include "common/base/text.hpp"

namespace perfregion {

// VENDOR-FAMILY-MODEL as perf writes it, with the model in hexadecimal: GenuineIntel-6-8f. For Arm the
// implementer, the part and the revision stand there: Arm-65-d49-r0p2. PERFREGION_CPU overrides it.
using CpuId = Text<64>;

// `cpus` is the list of a core PMU, and tells Arm's core types apart.
CpuId cpu_id(std::string_view cpus = {});

// The id of one core type. A hybrid's small cores have the model number of its big ones, so theirs ends in
// their PMU's name: GenuineIntel-6-97-cpu_atom.
CpuId core_id(std::string_view pmu, std::string_view cpus);

// A bit for each, so that a fact can name all for which it holds.
using Vendors = uint8_t;
namespace vendor {
inline constexpr Vendors kIntel = 1, kAmd = 2, kArm = 4, kOther = 8;
inline constexpr Vendors kAll = kIntel | kAmd | kArm | kOther;
}  // namespace vendor

// Of an id, or of a CPU's name for people.
Vendors vendor_of(std::string_view cpu);

inline bool is_intel(const CpuId& id) { return vendor_of(id.view()) == vendor::kIntel; }

}  // namespace perfregion
