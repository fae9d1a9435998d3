#include "cli/profile/node_tally.hpp"

#include <algorithm>

#include "cli/profile/saturating.hpp"
#include "cli/profile/scaling.hpp"
#include "cli/profile/uncertainty.hpp"

namespace perfregion {
namespace {

// A bucket that wraps loses 2^32 calls. A process that is running or was killed is off by only a few.
constexpr uint64_t kWrappedShortfall = uint64_t{1} << 31;

// Under --all-threads most of what is subtracted was measured, and grows with the number of threads. So does
// the harm to the caches, which is not subtracted.
constexpr double kDoubtOfTeamReads = 0.25;

// Recursive calls carry counts of their own only while the call around them has not ended.
uint64_t outer_calls_of(const recorded::Node& node) {
    const bool stand_alone = node.inner_calls == node.calls && node.columns[layout::kTimeColumn].raw != 0;
    return stand_alone ? node.calls : node.calls - node.inner_calls;
}

void add_call_values(EventTally& tally, const EventSource& source, const recorded::Node& node,
                     uint64_t calls) {
    const recorded::Column& column = node.columns[source.column];
    if (column.min > column.max) return;
    tally.min = std::min(tally.min, converted(column.min, source.rate));
    tally.max = std::max(tally.max, converted(column.max, source.rate));

    const auto add = [&](int64_t value, uint64_t count) {
        tally.distribution.add(
            at_least_zero(converted(std::clamp(value, column.min, column.max), source.rate)), count);
    };
    if (column.min == column.max) return add(column.min, calls);
    // The sum and the extremes give up to three calls exactly.
    if (calls == 2 || (calls == 3 && node.inner_calls == 0)) {
        add(saturated(Wide{column.raw} - column.cost - column.min - column.max), calls - 2);
        add(column.min, 1);
        return add(column.max, 1);
    }
    uint64_t seen = 0;
    auto call_value =
        std::ranges::lower_bound(node.call_values, source.column, {}, &recorded::CallValue::column);
    for (; call_value != node.call_values.end() && call_value->column == source.column; ++call_value) {
        add(saturated(call_value->value), call_value->calls);
        seen += call_value->calls;
    }
    const uint64_t shortfall = calls - std::min(calls, seen);
    if (shortfall >= (node.has_histogram ? kWrappedShortfall : 2)) tally.values_lost = true;
}

// Skipped calls of a descendant cost the measured calls around them too. Calls that lay in this node's own
// skipped calls do not, and are taken to be evenly spread.
CallsByOrigin nested_calls_of(const NodeInContext& context) {
    const recorded::Node& node = context.node;
    CallsByOrigin nested = context.calls_below;
    if (node.skipped_calls != 0) {
        const auto calls = static_cast<double>(node.calls);
        const double share = calls / (calls + static_cast<double>(node.skipped_calls));
        const auto part_of = [&](uint64_t all) {
            return at_least_zero(rounded(static_cast<double>(all) * share));
        };
        for (Calls& below : nested) below = {part_of(below.measured), part_of(below.skipped)};
    }
    add_to(nested[static_cast<size_t>(context.origin)].measured, node.inner_calls);
    return nested;
}

double correction_uncertainty(const EventSource& source, const NodeInContext& context, uint64_t calls,
                              const CallsByOrigin& nested) {
    const recorded::Calibration* calibration = context.calibration;
    const layout::Mode mode = calibration != nullptr ? calibration->mode : layout::Mode::automatic;
    if (mode == layout::Mode::simulate) return 0;
    const auto costs_of = [&](layout::Origin origin) {
        return calibration != nullptr ? calibration->of(origin, source.column) : layout::OriginCalibration{};
    };
    const double unit = static_cast<double>(source.rate.nanoseconds) / static_cast<double>(source.rate.ticks);
    double sum = unit * own_uncertainty(source.nature, mode, costs_of(context.origin), calls);
    for (size_t origin = 0; origin < nested.size(); ++origin) {
        sum += unit * nested_uncertainty(source.nature, mode, costs_of(static_cast<layout::Origin>(origin)),
                                         nested[origin]);
        sum += overlap_allowance(source.nature, nested[origin].measured);
    }
    if (context.counts_all_threads && source.column != layout::kTimeColumn) {
        uint64_t markers = calls;
        for (const Calls some : nested) add_to(markers, some.measured);
        sum += team_allowance(source.nature, markers);
    }
    if (context.counts_all_threads && source.nature == layout::Nature::duration)
        sum += unit * kDoubtOfTeamReads * static_cast<double>(context.node.columns[source.column].cost);
    return sum;
}

void add_unknown_costs(EventTally& tally, const EventSource& source, const recorded::Node& node) {
    if ((node.details.uncorrected_columns >> source.column & 1) == 0) return;
    const double allowance = uncorrected_allowance(source.nature, node.details.uncorrected_calls);
    if (allowance == 0) return;
    const int64_t raw = converted(saturated(node.columns[source.column].raw), source.rate);
    tally.uncertainty += std::min(allowance, static_cast<double>(raw));
    tally.gaps.uncorrected = true;
}

double cost_of_recording_faults(const NodeInContext& context, const CallsByOrigin& nested) {
    const auto faults = std::ranges::find(context.sources, true, &EventSource::counts_faults);
    const recorded::Calibration* calibration = context.calibration;
    if (faults == context.sources.end() || calibration == nullptr || !context.sees_off_cpu) return 0;
    uint64_t calls = context.node.calls;
    for (const Calls some : nested) add_to(calls, some.measured);
    return ring_allowance(calibration->mode, context.node.columns[faults->column].raw, calls);
}

void add_event(EventTally& tally, const EventSource& source, const NodeInContext& context,
               std::span<const recorded::GroupTimes> groups, const CallsByOrigin& nested) {
    const recorded::Node& node = context.node;
    const uint64_t calls = counted_calls_of(node, source.column);
    if (calls == 0) return;
    if (!add_reading(tally, source, node.columns[source.column], groups, calls)) return;
    tally.uncertainty += correction_uncertainty(source, context, calls, nested);
    if (source.nature == layout::Nature::duration)
        tally.uncertainty += cost_of_recording_faults(context, nested) + context.sampling_nanoseconds;
    add_unknown_costs(tally, source, node);
    add_call_values(tally, source, node, calls);
}

bool has_any(const CallsByOrigin& calls) {
    return std::ranges::any_of(calls, [](Calls some) { return some.measured != 0 || some.skipped != 0; });
}

std::optional<CallsAndTime> off_cpu_of(const NodeInContext& context) {
    const recorded::Node& node = context.node;
    const auto time = std::ranges::find(context.sources, layout::kTimeColumn, &EventSource::column);
    if (!context.sees_off_cpu || node.details.off_cpu_unknown_calls != 0 || time == context.sources.end())
        return std::nullopt;
    // In a live process the details can be a call ahead of the totals.
    const recorded::Column& ticks = node.columns[layout::kTimeColumn];
    const int64_t nanoseconds = converted(saturated(Wide{ticks.raw} - ticks.cost), time->rate);
    return CallsAndTime{std::min(node.details.off_cpu_calls, outer_calls_of(node)),
                        std::min(node.details.off_cpu_nanoseconds, at_least_zero(nanoseconds))};
}

// Calls that were not timed had the hardware throughout. They weigh by their time, where that is known.
std::vector<recorded::GroupTimes> with_untimed_calls(const NodeInContext& context) {
    const recorded::Node& node = context.node;
    std::vector<recorded::GroupTimes> groups = node.groups;
    const std::optional<CallsAndTime> off_cpu = off_cpu_of(context);
    for (recorded::GroupTimes& group : groups) {
        if (!off_cpu || group.timed_calls == 0 || group.timed_calls >= outer_calls_of(node)) continue;
        const auto time = std::ranges::find(context.sources, layout::kTimeColumn, &EventSource::column);
        const int64_t wall = converted(saturated(node.columns[layout::kTimeColumn].raw), time->rate);
        const uint64_t untimed = at_least_zero(saturated(Wide{wall} - off_cpu->nanoseconds - group.enabled));
        add_to(group.enabled, untimed);
        add_to(group.running, untimed);
        group.timed_calls = node.calls;
    }
    return groups;
}

}  // namespace

uint64_t counted_calls_of(const recorded::Node& node, uint32_t column) {
    // A process can be caught between finishing a call and noting that it was missed.
    const recorded::Column& sums = node.columns[column];
    if (node.inner_calls == 0 && sums.min > sums.max) return 0;
    const uint64_t calls = outer_calls_of(node);
    return column == layout::kTimeColumn ? calls : calls - std::min(calls, node.missed_calls);
}

bool add_reading(EventTally& tally, const EventSource& source, const recorded::Column& column,
                 std::span<const recorded::GroupTimes> groups, uint64_t calls) {
    if (source.is_dead) {
        tally.gaps.dead = true;
        return false;
    }
    const Running running =
        source.misses_a_core_type
            ? running_on_some_cores(source.groups, source.groups_of_its_core_types, groups, calls)
            : running_of(source.groups, groups, calls);
    // In ioctl mode a group may have the hardware only while the others are being switched.
    const bool only_in_markers =
        running.share < kSliver && column.cost > 0 && Wide{column.raw} <= column.cost;
    if (running.share == 0 || only_in_markers) {
        (running.reach < kSliver ? tally.gaps.core_type : tally.gaps.unscheduled) = true;
        return false;
    }
    add_to(tally.calls, calls);
    tally.covered += static_cast<double>(calls) * running.share;
    add_to(tally.raw, converted(saturated(column.raw), source.rate));
    add_to(tally.net, converted(saturated(Wide{column.raw} - column.cost), source.rate));
    if (running.reach < 1) tally.gaps.core_type = true;
    if (running.share == running.reach) return true;

    const double unseen = static_cast<double>(column.raw) * (running.reach / running.share - 1);
    add_to(tally.net, rounded(unseen));
    tally.scaled_up += static_cast<double>(calls) * (running.reach - running.share);
    tally.uncertainty += estimate_uncertainty(unseen, running);
    tally.gaps.scaled = true;
    return true;
}

Tally tally_of(const NodeInContext& context) {
    Tally tally;
    const recorded::Node& node = context.node;
    const bool lacks_calls = node.unfinished != 0 || node.skipped_calls != 0 || node.calls == 0;
    tally.children_stick_out = node.outlived != 0 || (has_any(context.calls_below) && lacks_calls);
    tally.calls = node.calls;
    tally.outer_calls = outer_calls_of(node);
    tally.unfinished = node.unfinished;
    tally.skipped_calls = node.skipped_calls;
    if (!tally.entered()) return tally;
    tally.ops = node.ops;
    if (node.calls != 0) tally.off_cpu = off_cpu_of(context);
    const CallsByOrigin nested = nested_calls_of(context);
    for (const Calls calls : nested) add_to(tally.nested_calls, calls.measured);
    tally.events.reserve(context.sources.size());
    const std::vector<recorded::GroupTimes> groups = with_untimed_calls(context);
    for (const EventSource& source : context.sources)
        add_event(event_in(tally, source.event), source, context, groups, nested);
    return tally;
}

std::vector<CallsByOrigin> calls_below_each(const recorded::Process& process) {
    std::vector<CallsByOrigin> below(process.nodes.size());
    const auto add = [](Calls& sum, Calls more) {
        add_to(sum.measured, more.measured);
        add_to(sum.skipped, more.skipped);
    };
    for (size_t i = below.size(); i-- > 0;) {
        const recorded::Node& node = process.nodes[i];
        if (!node.parent) continue;
        CallsByOrigin& sums = below[*node.parent];
        for (size_t origin = 0; origin < sums.size(); ++origin) add(sums[origin], below[i][origin]);
        add(sums[static_cast<size_t>(process.names[node.name].origin)], {node.calls, node.skipped_calls});
    }
    return below;
}

}  // namespace perfregion
