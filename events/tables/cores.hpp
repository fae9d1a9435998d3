// This machine's types of core, as the tables name them.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace perfregion::tables {

struct Core {
    bool is_arm() const { return cpu.starts_with("Arm-"); }
    bool is_of_a_hybrid() const { return pmu.starts_with("cpu_"); }
    // Where the kernel knows of one core type only, a hybrid's raw codes are its big cores'.
    bool has_unit(std::string_view unit) const {
        return unit.empty() || unit == pmu || (unit == "cpu_core" && pmu == "cpu");
    }

    std::string pmu;  // its name in sysfs
    uint32_t type;
    bool is_described;  // by sysfs
    std::string cpu;    // as cpu_id() has it, and on x86 with the stepping
};

// At least one.
std::vector<Core> cores_here();

}  // namespace perfregion::tables
