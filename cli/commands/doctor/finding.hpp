// What one check of the machine found.
#pragma once
#include <string>
#include <vector>

namespace perfregion {

enum class Health { ok, note, problem };

struct Finding {
    const char* subject;
    Health health;
    std::string text;
    std::vector<std::string> fixes = {};  // commands
};

// From opening counters: the PMU, the number of counters, rdpmc and hybrid cores.
std::vector<Finding> examine_counters();

// The PMU's finding, where opening a counter gave EACCES or EPERM.
Finding explain_denial(int error);
Finding judge_paranoid();
Finding judge_container();

// From /proc and /sys: the paranoid level, container, NMI watchdog and governor.
std::vector<Finding> examine_system();

// The features that configuring lists.
std::vector<Finding> examine_features();

}  // namespace perfregion
