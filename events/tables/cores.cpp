#include "events/tables/cores.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include <fstream>

#include "common/settings/settings.hpp"
#include "events/cpu_model.hpp"
#include "events/pmu.hpp"

namespace perfregion::tables {
namespace {

// Only the stepping tells Skylake's servers from Cascade Lake.
std::string cpu_with_stepping(std::string_view cpus) {
    std::string id = cpu_id(cpus).c_str();
    if (!environment_value(variable::kCpu).empty()) return id;
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line) && !line.empty();) {
        std::string_view value = line;
        if (trimmed(take_field(value, ':')) != "stepping") continue;
        if (const auto stepping = parse_unsigned(trimmed(value))) id += fmt::format("-{:x}", *stepping);
    }
    return id;
}

}  // namespace

std::vector<Core> cores_here() {
    std::vector<Core> cores;
    for_each_core_pmu([&](const Pmu& pmu) {
        cores.push_back({std::string(pmu.name()), pmu.type(), true, cpu_with_stepping(pmu.cpus().view())});
    });
    if (cores.empty()) cores.push_back({"cpu", PERF_TYPE_RAW, false, cpu_with_stepping({})});
    std::ranges::sort(cores, {}, &Core::type);
    return cores;
}

}  // namespace perfregion::tables
