#include "cli/commands/calibrate/metric_checks.hpp"

#include <cmath>

#include "cli/commands/calibrate/probe_run.hpp"
#include "cli/report/design_metrics.hpp"

namespace perfregion::calibrate {
namespace {

struct ShareLimits {
    const char* region;
    const char* metric;
    double least, most;
};

// Wide enough for any core, beside a busy sibling too; docs/reference/calibrate.md gives the reasons. A share
// that must be high in one loop must be low in another, or a counter of all slots would pass.
constexpr ShareLimits kShareLimits[] = {
    {probe::kChaseRegion, "backend_bound", 0.5, 1},    {probe::kChaseRegion, "retiring", 0, 0.15},
    {probe::kChaseRegion, "frontend_bound", 0, 0.3},   {probe::kBranchRegion, "bad_speculation", 0.15, 1},
    {probe::kAdditionRegion, "retiring", 0.3, 1},      {probe::kAdditionRegion, "bad_speculation", 0, 0.1},
    {probe::kAdditionRegion, "backend_bound", 0, 0.7},
};
// Arm counts speculative operations too.
constexpr double kMeasuredFlopError = 0.02;
constexpr double kEstimatedFlopError = 0.1;

// A metric's value in a region, or why it has none.
struct Reading {
    std::optional<MetricValue> value;
    Outcome outcome = Outcome::not_run;  // without a value
    std::string reason = {};
};

std::string why_no_metric(const Report& report) {
    const auto missing = std::ranges::find(report.events, false, &ReportedEvent::available);
    return missing == report.events.end() ? "this CPU has no events for it" : missing->reason;
}

Reading why_no_value(const Report& report, const Metric& metric, const Figures& figures) {
    const Count* largest = nullptr;
    for (const Metric::Input& input : metric.inputs) {
        const Count& count = figures.counts[input.event];
        if (count.status != Status::measured)
            return {{}, Outcome::not_run, std::string(report.reason_for(count, input.event))};
        if (largest == nullptr || count.mean() > largest->mean()) largest = &count;
    }
    if (largest != nullptr && largest->mean() > 0 && largest->verdict != Verdict::good)
        return {{}, Outcome::not_run, "the loop is too short beside the markers"};
    return {{}, Outcome::fail, "its events were counted, and gave no value: one may have stayed at 0"};
}

Reading read_metric(const LoopRun& run, std::string_view region_name, std::string_view key, bool quick) {
    if (!run.results) return {{}, Outcome::fail, how_the_probe_ended(run.wait_status)};
    const Report& report = run.report;
    const auto metric = std::ranges::find(report.metrics, key, &Metric::key);
    if (metric == report.metrics.end()) return {{}, Outcome::not_run, why_no_metric(report)};
    const Report::Region* region = region_named(report, region_name);
    if (region == nullptr) return {{}, Outcome::not_run, "its loop needs instructions that this CPU lacks"};
    const std::optional<MetricValue>& value = region->figures.metrics[metric - report.metrics.begin()];
    if (!value) return why_no_value(report, *metric, region->figures);
    if (quick && value->status != Status::measured)
        return {{}, Outcome::not_run, "its events take turns, and --quick runs nothing long enough for that"};
    return {value};
}

MetricCheck judged(MetricCheck check, const Reading& reading) {
    if (!reading.value) {
        check.outcome = reading.outcome;
        check.reason = reading.reason;
        return check;
    }
    check.got = reading.value->value;
    check.status = reading.value->status;
    check.outcome = check.least <= check.got && check.got <= check.most ? Outcome::pass : Outcome::fail;
    return check;
}

MetricCheck judged_near(const char* metric, double truth, const Reading& reading) {
    MetricCheck check{probe::kFlopRegion, metric};
    if (reading.value) {
        const bool is_measured = reading.value->status == Status::measured;
        const double error = truth * (is_measured ? kMeasuredFlopError : kEstimatedFlopError);
        check.least = truth - error;
        check.most = truth + error;
    }
    return judged(check, reading);
}

void check_shares(bool quick, std::vector<MetricCheck>& checks) {
    const LoopRun run = run_loop_probe(probe::kTopDownLoops, quick);
    for (const auto& [region, metric, least, most] : kShareLimits)
        checks.push_back(judged({region, metric, least, most}, read_metric(run, region, metric, quick)));
}

// The rate, times the time that it was divided by.
Reading read_flops(const LoopRun& run, bool quick) {
    Reading reading = read_metric(run, probe::kFlopRegion, kGflopsKey, quick);
    if (!reading.value) return reading;
    const Figures& figures = region_named(run.report, probe::kFlopRegion)->figures;
    reading.value->value =
        std::round(reading.value->value * static_cast<double>(figures.elapsed.value_or(0)));
    return reading;
}

void check_flops(bool quick, std::vector<MetricCheck>& checks) {
    const LoopRun run = run_loop_probe(probe::kFlopLoop, quick);
    const probe::LoopResults truth = run.results ? *run.results : probe::LoopResults{};
    const auto flops = static_cast<double>(truth.flops);
    checks.push_back(judged_near(kFlopCount, flops, read_flops(run, quick)));
    // Most cores cannot tell, and nothing is amiss there.
    const Reading share = read_metric(run, probe::kFlopRegion, kVectorShareKey, quick);
    if (share.value)
        checks.push_back(
            judged_near(kVectorShareKey, static_cast<double>(truth.vector_flops) / flops, share));
}

}  // namespace

std::vector<MetricCheck> check_metrics(bool quick) {
    std::vector<MetricCheck> checks;
    check_shares(quick, checks);
    check_flops(quick, checks);
    return checks;
}

}  // namespace perfregion::calibrate
