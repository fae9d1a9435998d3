#include <fmt/format.h>
#include <fmt/ranges.h>

#include <memory>

#include "cli/commands/doctor/finding.hpp"
#include "cli/commands/doctor/machine.hpp"
#include "cli/commands/list/catalog.hpp"
#include "events/core_types.hpp"
#include "events/cpu_model.hpp"
#include "events/generic.hpp"
#include "events/pmu.hpp"
#include "events/refusals.hpp"
#include "events/trial.hpp"

namespace perfregion {
namespace {

constexpr CounterSpec user_counter(uint64_t config) {
    return {config, 0, 0, PERF_TYPE_HARDWARE, 0, false, true};
}

Finding missing_pmu(int error) {
    layout::EventRecord record{};
    refuse_unopened(record, user_counter(PERF_COUNT_HW_INSTRUCTIONS), error);
    Finding finding{"PMU", Health::problem, record.reason};
    finding.text += ". A simulator gives instruction, cache and branch counts without one:";
    finding.fixes = {"perfregion run --mode simulate ./app"};
    return finding;
}

Finding try_events() {
    std::vector<std::string> dead;
    bool any_counts = false;
    const auto try_one = [&](std::string_view name, std::string_view /*description*/) {
        const Response response = countability_of(std::string(name)).response;
        if (response == Response::dead) dead.emplace_back(name);
        any_counts |= response == Response::counts;
    };
    for_each_generic_name(try_one, false);
    const CpuId cpu = cpu_id();
    if (!dead.empty()) {
        return {"PMU", dead.front() == "instructions" ? Health::problem : Health::note,
                fmt::format("{} ({}). Dead: {}. Each {}",
                            any_counts ? "only some hardware events count" : "no hardware event counts",
                            cpu.view(), fmt::join(dead, ", "), kWhyDead)};
    }
    if (any_counts)
        return {"PMU", Health::ok, fmt::format("hardware events can be counted ({})", cpu.view())};
    return {"PMU", Health::note,
            fmt::format("hardware events open ({}), but none got a counter to be tried on", cpu.view())};
}

// Branches have no fixed counter, so copies of that event fill the general ones.
Finding count_counters() {
    const CoreTypes cores;
    const bool has_branches = error_of_opening(user_counter(PERF_COUNT_HW_BRANCH_INSTRUCTIONS)) == 0;
    const CounterSpec filler =
        user_counter(has_branches ? PERF_COUNT_HW_BRANCH_INSTRUCTIONS : PERF_COUNT_HW_INSTRUCTIONS);
    std::string sizes;
    uint32_t held = 0;
    for (uint32_t core = 0; core < cores.size(); ++core) {
        TrialGroup trial;
        while (trial.add(cores.counter_on(core, filler, false).value_or(filler)) == 0) continue;
        sizes += fmt::format("{}{}{}", core == 0 ? "" : " and ",
                             trial.size() == kMaxGroupSize ? "at least " : "", trial.size());
        // The thread is on one core type, so on a hybrid a group that does not run proves nothing.
        for (; cores.size() == 1 && trial.size() != 0 && !trial.runs(); ++held) trial.remove_last();
    }
    const std::string text =
        fmt::format("{} general-purpose counters{}", sizes, cores.size() > 1 ? ", by core type" : "");
    if (held == 0) return {"counters", Health::ok, text};
    return {"counters",
            Health::note,
            fmt::format("{}, of which the NMI watchdog or another profiler holds {}", text, held),
            {"sudo sysctl kernel.nmi_watchdog=0"}};
}

Finding try_rdpmc() {
    Settings settings;
    settings.events = "instructions";
    settings.mode = Mode::rdpmc;
    const auto plan = std::make_unique<CounterPlan>();
    const Problem problem = make_plan(settings, *plan);
    if (problem.empty()) return {"rdpmc", Health::ok, "counters can be read without a system call"};
    if (!problem.view().ends_with(arch::kUserReadFix)) return {"rdpmc", Health::note, problem.c_str()};
    return {"rdpmc",
            Health::note,
            "switched off, so the markers use read(), which costs more",
            {arch::kUserReadFix}};
}

Finding find_core_types(bool has_rdpmc) {
    std::vector<std::pair<uint32_t, std::string>> cpus;
    std::string types;
    for_each_core_pmu([&](const Pmu& pmu) {
        cpus.emplace_back(pmu.type(), pmu.cpus().view());
        types += fmt::format("{}{} on CPUs {}", types.empty() ? "" : ", ", pmu.name(), cpus.back().second);
    });
    if (cpus.size() < 2)
        return {"hybrid cores", Health::ok, "no: the kernel describes at most one type of core"};
    if (CoreTypes().size() == 1)
        return {"hybrid cores", Health::ok, types + "; this process is kept to one type"};
    return {"hybrid cores",
            Health::note,
            fmt::format("{}; counts are added over the types, {}. To stay on one:", types,
                        has_rdpmc ? "which differ in speed and in their events" : "without rdpmc"),
            {fmt::format("taskset -c {} perfregion run ./app", std::ranges::min(cpus).second)}};
}

}  // namespace

std::vector<Finding> examine_counters() {
    if (const int error = error_of_opening(user_counter(PERF_COUNT_HW_INSTRUCTIONS)); error != 0) {
        return {is_denial(error) ? explain_denial(error) : missing_pmu(error),
                {"counters", Health::note, "none can be opened"},
                {"rdpmc", Health::note, "there is no counter to read"},
                find_core_types(false)};
    }
    const Finding rdpmc = try_rdpmc();
    return {try_events(), count_counters(), rdpmc, find_core_types(rdpmc.health == Health::ok)};
}

}  // namespace perfregion
