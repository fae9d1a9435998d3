#include <set>

#include "cli/commands/doctor/finding.hpp"
#include "cli/commands/doctor/machine.hpp"

namespace perfregion {
namespace {

Finding judge_watchdog() {
    const std::string state = system_setting("/proc/sys/kernel/nmi_watchdog");
    if (state.empty() || state == "0") return {"NMI watchdog", Health::ok, "off"};
    return {"NMI watchdog",
            Health::note,
            "on: it usually holds a counter on every CPU",
            {"sudo sysctl kernel.nmi_watchdog=0"}};
}

Finding judge_governor() {
    const std::string folder = "/sys/devices/system/cpu/cpufreq/";
    std::set<std::string> governors;
    for_each_entry(sys::File(under_root(folder).c_str(), kOpenFolder), [&](const char* policy) {
        governors.insert(system_setting(folder + policy + "/scaling_governor"));
    });
    governors.erase("");
    if (governors.empty()) return {"governor", Health::ok, "none: this kernel does not set the frequency"};
    governors.erase("performance");
    if (governors.empty()) return {"governor", Health::ok, "performance"};
    return {"governor",
            Health::note,
            *governors.begin() + ": the frequency follows the load, so times vary",
            {"echo performance | sudo tee " + folder + "policy*/scaling_governor"}};
}

}  // namespace

std::vector<Finding> examine_system() {
    return {judge_paranoid(), judge_container(), judge_watchdog(), judge_governor()};
}

}  // namespace perfregion
