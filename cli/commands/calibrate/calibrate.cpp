// Chooses what to try on this machine, and tries it.
#include "cli/commands/calibrate/calibrate.hpp"

#include <span>

#include "cli/commands/calibrate/formats.hpp"
#include "cli/commands/calibrate/judge.hpp"
#include "cli/commands/calibrate/metric_checks.hpp"
#include "cli/formats/numbers.hpp"
#include "events/plan.hpp"

namespace perfregion {
namespace calibrate {
namespace {

using Events = std::vector<std::string>;

// Those with a known truth come first, so that they fit.
constexpr const char* kHardware[] = {"instructions",    "cycles",        "branches",
                                     "L1-dcache-loads", "branch-misses", "L1-dcache-load-misses"};
constexpr size_t kHardwareWithTruth = 3;
constexpr const char* kSoftware[] = {"page-faults", "task-clock", "minor-faults", "major-faults"};
static_assert(std::size(kHardware) < probe::kMostEvents && std::size(kSoftware) < probe::kMostEvents);

// Why these events cannot all be counted all the time; empty if they can.
std::string obstacle_to(const Events& events, Mode mode) {
    const std::string list = listed(events, ",");
    Settings settings;
    settings.events = list;
    settings.mode = mode;
    const auto plan = std::make_unique<CounterPlan>();
    const Problem problem = make_plan(settings, *plan);
    for (const layout::EventRecord& event : std::span(plan->events, plan->event_count)) {
        if (event.column == layout::kNoColumn) return event.reason;
    }
    if (!problem.empty()) return problem.c_str();
    if (plan->mode != mode) return "the library would use another mode";
    return plan->turns > 1 ? "too few counters are free" : "";
}

// As many as fit together. Of the first `checked`, those that do not are noted.
Events countable(std::span<const char* const> wanted, size_t checked, Mode mode, ModeFindings& findings) {
    Events events;
    for (size_t i = 0; i < wanted.size(); ++i) {
        events.emplace_back(wanted[i]);
        const std::string obstacle = obstacle_to(events, mode);
        if (obstacle.empty()) continue;
        events.pop_back();
        if (i < checked)
            findings.left_out.push_back({"all checks", wanted[i], Outcome::not_run, {}, {}, {}, obstacle});
    }
    return events;
}

// The first event, the first two, and so on; when quick, only the first and all.
void add_prefixes(const Events& events, bool quick, std::vector<Events>& lists) {
    for (size_t size = 1; size <= events.size(); ++size) {
        if (!quick || size == 1 || size == events.size())
            lists.emplace_back(events.begin(), events.begin() + static_cast<ptrdiff_t>(size));
    }
}

ModeFindings try_mode(Mode mode, bool quick, Findings& host) {
    ModeFindings findings;
    findings.name = name_of(mode);
    std::vector<Events> lists;
    if (mode != Mode::mapped)
        add_prefixes(countable(kHardware, kHardwareWithTruth, mode, findings), quick, lists);
    // Beside a PMU, page faults get a trial of their own. With none, software events take its place.
    if (mode != Mode::rdpmc) {
        const size_t wanted = lists.empty() ? std::size(kSoftware) : 1;
        add_prefixes(countable(std::span(kSoftware, wanted), 1, mode, findings), quick, lists);
    }
    if (lists.empty()) findings.obstacle = findings.left_out.back().reason;

    for (const Events& events : lists) {
        const ProbeRun run = run_probe(findings.name, events, quick);
        if (run.report.run.cpu) host.cpu = *run.report.run.cpu;
        if (run.report.run.kernel) host.kernel = *run.report.run.kernel;
        findings.trials.push_back(judge(run, findings.name, events, quick));
    }
    return findings;
}

}  // namespace
}  // namespace calibrate

int calibrate_machine(const CalibrateOptions& options, Output& out) {
    using namespace calibrate;
    Findings findings;
    findings.quick = options.quick;
    for (const Mode mode : {Mode::rdpmc, Mode::read, Mode::ioctl, Mode::mapped})
        findings.modes.push_back(try_mode(mode, options.quick, findings));
    findings.metrics = check_metrics(options.quick);
    if (!options.quick) findings.verdicts = check_verdicts();
    (options.json ? write_json : write_tables)(findings, out);
    out.flush();
    return findings.outcome() == Outcome::pass ? 0 : findings.outcome() == Outcome::fail ? 1 : 2;
}

}  // namespace perfregion
