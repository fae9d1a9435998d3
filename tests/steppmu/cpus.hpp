// Which designs of core a CPU has, by its name in PERFREGION_CPU.
#pragma once
#include <fnmatch.h>

#include <optional>

#include "tests/steppmu/designs.hpp"

struct Cpu {
    Design big, small;  // a CPU with one type of core has it twice
};

// Nothing for a CPU that is not modelled.
inline std::optional<Cpu> cpu_named(const char* name) {
    using namespace designs;
    struct Row {
        const char* pattern;
        Design big;
        std::optional<Design> small = {};
    };
    // The first match holds.
    const Row rows[] = {
        {"GenuineIntel-6-@(4e|55|5e|8e|9e|a5|a6)", skylake()},
        {"GenuineIntel-6-@(6a|6c|7d|7e|8c|8d|a7)", ice_lake()},
        {"GenuineIntel-6-@(8f|cf|ad|ae)", golden_cove()},
        {"GenuineIntel-6-@(97|9a|b7|ba|bf)", golden_cove(), gracemont()},
        {"GenuineIntel-6-@(aa|ac|b5)", golden_cove(), crestmont()},
        {"GenuineIntel-6-@(bd|c5|c6)", lion_cove(), skymont()},
        {"GenuineIntel-6-be", gracemont()},
        {"GenuineIntel-6-@(af|b6)", crestmont()},
        {"AuthenticAMD-25-[16789a]?", zen(6)},
        {"AuthenticAMD-26-@(?|[123467]?)", zen(8)},
        {"Arm-65-d40?(-r*)", neoverse(8, {4, 0})},
        {"Arm-65-d49-r0p[012]", neoverse(5, {1, 3}, 1)},
        {"Arm-65-d49?(-r*)", neoverse(5, {1, 3})},
        {"Arm-65-d4f?(-r*)", neoverse(8, {1, 3})},
        {"Arm-65-d8e?(-r*)", neoverse_3(5)},
        {"Arm-65-d84?(-r*)", neoverse_3(10)},
    };
    for (const Row& row : rows) {
        if (fnmatch(row.pattern, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return Cpu{row.big, row.small.value_or(row.big)};
    }
    return std::nullopt;
}
