#include "cli/profile/marker_cost.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/profile/saturating.hpp"
#include "cli/profile/scaling.hpp"

namespace perfregion {
namespace {

constexpr double kNotableShare = 0.05;
constexpr uint64_t kLeastNotableNanoseconds = 1'000'000;
// A few calls can take that long just by being their regions' first.
constexpr uint64_t kFewCalls = 1000;
constexpr uint64_t kLeastNotableNanosecondsOfFewCalls = 10'000'000;
// Beyond this, what is left for the program is within the error of the markers' time.
constexpr double kLargestCredibleSlowdown = 20;

// Null unless it has the time of each origin's calls.
const recorded::Calibration* timed_calibration(const recorded::Process& process, size_t thread) {
    const std::optional<size_t> index = process.threads[thread].calibration;
    if (!index) return nullptr;
    const recorded::Calibration& calibration = process.calibrations[*index];
    const bool is_timed = calibration.tells_origins_apart && calibration.knows(layout::kTimeColumn);
    return is_timed ? &calibration : nullptr;
}

std::string slowdown_for(double share) {
    if (share >= 1 - 1 / kLargestCredibleSlowdown)
        return fmt::format("over {:.0f} times slower", kLargestCredibleSlowdown);
    const double factor = 1 / (1 - share);
    return factor < 2 ? fmt::format("{:.0f}% slower", 100 * (factor - 1))
                      : fmt::format("{:.1f} times slower", factor);
}

// Whether the name can stand for itself between quotes, on a command line.
bool can_be_pattern(std::string_view name) {
    const auto is_awkward = [](unsigned char byte) { return byte < ' ' || byte == ';' || byte == '\''; };
    return !name.empty() && trimmed(name) == name && std::ranges::none_of(name, is_awkward);
}

std::string thinning_for(const MarkerCost::Culprit& culprit) {
    constexpr uint64_t kFirstEvery = 100;
    if (culprit.mostly_skipped) return "";
    if (!can_be_pattern(culprit.name))
        return culprit.every > 1 ? "raise --every, or " : fmt::format("add --every {}, or ", kFirstEvery);
    return fmt::format("add --every '{}={}', or ", culprit.name, std::max(kFirstEvery, 10 * culprit.every));
}

std::string remedy_for(const MarkerCost::Culprit& culprit) {
    return fmt::format("{}{}{}", thinning_for(culprit),
                       culprit.is_hooked ? "use a narrower pattern" : "mark fewer or larger regions",
                       culprit.name.empty() ? "" : fmt::format(" (\"{}\" costs most)", culprit.name));
}

}  // namespace

void MarkerCostCollector::add(const recorded::Process& process) {
    const layout::ClockRate rate = clock_rate_of(process.header);
    if (process.header.mode == layout::Mode::simulate || rate.ticks == 0) is_known_ = false;
    if (!is_known_) return;
    has_threads_ = true;
    const double tick = static_cast<double>(rate.nanoseconds) / static_cast<double>(rate.ticks);

    std::vector<double> calibrated(process.threads.size());
    for (const recorded::Node& node : process.nodes) {
        if (node.calls == 0 && node.skipped_calls == 0) continue;
        add_to(cost_.calls, node.calls);
        add_to(cost_.calls, node.skipped_calls);
        const recorded::Calibration* calibration = timed_calibration(process, node.thread);
        if (calibration == nullptr) {
            if (process.threads[node.thread].times.marker_ticks == 0) is_known_ = false;
            continue;
        }
        const recorded::Name& name = process.names[node.name];
        const layout::OriginCalibration& ticks = calibration->of(name.origin, layout::kTimeColumn);
        const double measured = tick * static_cast<double>(ticks.pair) * static_cast<double>(node.calls);
        const double skipped =
            tick * static_cast<double>(ticks.skipped_pair) * static_cast<double>(node.skipped_calls);
        calibrated[node.thread] += measured + skipped;
        Spent& spent = by_name_[{traits_of(name.origin).is_hooked, name.text}];
        spent.measured += measured;
        spent.skipped += skipped;
        spent.every = process.thinning_of(name).every;
    }
    for (size_t thread = 0; thread < calibrated.size(); ++thread) {
        const layout::ThreadTimes& times = process.threads[thread].times;
        // In ioctl mode, what a thread notes has the time for which it was switched out inside a marker.
        const bool is_inflated = process.header.mode == layout::Mode::ioctl && calibrated[thread] != 0;
        const double noted =
            is_inflated ? calibrated[thread] : tick * static_cast<double>(times.marker_ticks);
        // What a live or a killed thread last noted can be old.
        add_to(cost_.nanoseconds, at_least_zero(rounded(std::max(noted, calibrated[thread]))));
        if (times.cpu_nanoseconds == 0) continue;
        cost_.cpu_nanoseconds += static_cast<double>(times.cpu_nanoseconds);
        cost_.cpu_nanoseconds_in_markers += noted;
    }
}

std::optional<MarkerCost> MarkerCostCollector::finish() const {
    if (!is_known_ || !has_threads_) return std::nullopt;
    MarkerCost cost = cost_;
    double hooks_less_markers = 0;
    for (const auto& [key, spent] : by_name_)
        hooks_less_markers += (key.first ? 1 : -1) * (spent.measured + spent.skipped);
    cost.culprit.is_hooked = hooks_less_markers > 0;
    double most = 0;
    for (const auto& [key, spent] : by_name_) {
        if (key.first != cost.culprit.is_hooked || spent.measured + spent.skipped <= most) continue;
        most = spent.measured + spent.skipped;
        cost.culprit.name = key.second;
        cost.culprit.every = spent.every;
        cost.culprit.mostly_skipped = spent.skipped > spent.measured;
    }
    return cost;
}

std::optional<Warning> slowed_warning(const RunFacts& profile) {
    const std::optional<MarkerCost>& cost = profile.marker_cost;
    if (!cost || cost->cpu_nanoseconds == 0) return std::nullopt;
    const uint64_t least =
        cost->calls < kFewCalls ? kLeastNotableNanosecondsOfFewCalls : kLeastNotableNanoseconds;
    if (cost->nanoseconds < least) return std::nullopt;
    const double share = cost->cpu_nanoseconds_in_markers / cost->cpu_nanoseconds;
    if (share <= kNotableShare) return std::nullopt;
    // A saved report has no CPU time to take off.
    return Warning{"slowed",
                   fmt::format("{} made the measured threads {}{}: {}",
                               cost->culprit.is_hooked ? "hooks" : "markers", slowdown_for(share),
                               profile.since ? " over the whole run" : "", remedy_for(cost->culprit))};
}

}  // namespace perfregion
