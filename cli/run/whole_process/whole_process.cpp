#include "cli/run/whole_process/whole_process.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <bit>
#include <cmath>
#include <span>

#include "cli/profile/scaling.hpp"
#include "common/recording/run.hpp"
#include "events/refusals.hpp"

namespace perfregion {
namespace {

uint64_t switches_of_children() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

std::string text_of(std::optional<uint64_t> value) { return value ? std::to_string(*value) : ""; }

}  // namespace

WholeProcess::WholeProcess(const CounterPlan& plan, pid_t process, std::optional<Duration> interval)
    : plan_(plan),
      counters_(plan, process),
      interval_(interval),
      earlier_switches_(switches_of_children()),
      snapshots_{{Duration::zero(), std::vector<CounterReading>(counters_.all().size())}},
      start_(std::chrono::steady_clock::now()) {}

std::optional<WholeProcess::Duration> WholeProcess::tick() {
    if (!interval_) return std::nullopt;
    // Ends stay on multiples of the interval, however late we wake.
    const auto next_end = [&] { return (snapshots_.back().time / *interval_ + 1) * *interval_; };
    if (const Duration now = elapsed(); now >= next_end()) {
        snapshots_.push_back({now, counters_.read()});
        if (snapshots_.size() > kMaxIntervals) merge_neighbours();
    }
    return std::max(next_end() - elapsed(), Duration::zero());
}

void WholeProcess::merge_neighbours() {
    for (size_t kept = 1; 2 * kept < snapshots_.size(); ++kept)
        snapshots_[kept] = std::move(snapshots_[2 * kept]);
    snapshots_.resize((snapshots_.size() + 1) / 2);
    if (interval_) *interval_ *= 2;
    merged_ *= 2;
}

WholeProcess::Count WholeProcess::growth(const layout::EventRecord& event, const Snapshot& from,
                                         const Snapshot& to) const {
    std::vector<recorded::GroupTimes> times(plan_.group_count);
    uint64_t value = 0;
    bool ever_enabled = false;
    size_t index = 0;
    for (const ProcessCounter& counter : counters_.all()) {
        const CounterReading& before = from.readings[index];
        const CounterReading& after = to.readings[index];
        const CounterReading& last = snapshots_.back().readings[index++];
        const bool is_its_own = counter.column == event.column;
        // Another event's counter gives the times of a group that this one is not in.
        if (is_its_own || (counter.file && times[counter.group].timed_calls == 0))
            times[counter.group] = {after.enabled - before.enabled, after.running - before.running, 1};
        if (!is_its_own) continue;
        if (!counter.file) return {is_denial(counter.file.error()) ? "denied" : "not-counted"};
        ever_enabled |= last.enabled != 0;
        value += after.value - before.value;
    }
    if (!ever_enabled) return {"not-counted"};
    const Running running =
        event.misses_a_core_type != 0
            ? running_on_some_cores(event.groups, event.groups_of_its_core_types, times, 1)
            : running_of(event.groups, times, 1);
    if (running.share <= 0) return {"not-counted", 0, std::nullopt, running.reach};
    if (running.share >= 1) return {"measured", 1, value};
    const double scaled = std::round(static_cast<double>(value) * (running.reach / running.share));
    return {running.reach < 1 ? "partial" : "estimated", running.share, static_cast<uint64_t>(scaled),
            running.reach};
}

WholeProcess::Count WholeProcess::total(const layout::EventRecord& event) const {
    if (event.availability == layout::Availability::unsupported) return {"unsupported"};
    if (event.availability == layout::Availability::denied) return {"denied"};
    if (event.groups != 0 && plan_.groups[std::countr_zero(event.groups)].source == Source::rusage)
        return {"measured", 1, switches_of_children() - earlier_switches_};
    return growth(event, snapshots_.front(), snapshots_.back());
}

std::vector<ManifestLine> WholeProcess::finish() {
    snapshots_.push_back({elapsed(), counters_.read()});
    const std::span events(plan_.events, plan_.event_count);
    std::vector<ManifestLine> lines{
        {"whole", fmt::format("time\tmeasured\t1\t{}", snapshots_.back().time.count())}};
    for (const layout::EventRecord& event : events) {
        const Count count = total(event);
        lines.push_back({"whole", fmt::format("{}\t{}\t{}\t{}", event.name, count.status, count.coverage,
                                              text_of(count.value))});
        if (count.reach < 1) lines.push_back({"whole_reach", fmt::format("{}", count.reach)});
    }
    for (size_t end = 1; interval_ && end < snapshots_.size(); ++end) {
        const Snapshot& from = snapshots_[end - 1];
        const Snapshot& to = snapshots_[end];
        std::string line = fmt::format("{}\t{}", to.time.count(), (to.time - from.time).count());
        for (const layout::EventRecord& event : events)
            (line += '\t') += text_of(growth(event, from, to).value);
        lines.push_back({"interval", std::move(line)});
    }
    if (merged_ > 1) {
        lines.push_back(
            {"warning", fmt::format("intervals-merged at most {} intervals are kept, so each is {} times "
                                    "as long as --interval asked",
                                    kMaxIntervals, merged_)});
    }
    for (const ProcessCounter& counter : counters_.all()) {
        if (counter.file) continue;
        lines.push_back(
            {"warning", fmt::format("whole-process a counter could not be opened for the program: {}; "
                                    "check ulimit -n and kernel.perf_event_paranoid",
                                    error_text(counter.file.error()))});
        break;
    }
    return lines;
}

}  // namespace perfregion
