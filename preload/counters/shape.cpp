#include "preload/counters/shape.hpp"

#include <span>

#include "preload/counters/clock.hpp"

namespace perfregion {
namespace {

bool is_clock(const CounterSpec& counter) {
    if (counter.type != PERF_TYPE_SOFTWARE) return false;
    return counter.config == PERF_COUNT_SW_TASK_CLOCK || counter.config == PERF_COUNT_SW_CPU_CLOCK;
}

}  // namespace

void Shape::describe(const CounterPlan& from) {
    plan = &from;
    columns = from.columns;
    groups = from.group_count;
    words = word::kFirstGroup;
    for (uint32_t g = 0; g < groups; ++g) {
        const GroupPlan& group = from.groups[g];
        group_at[g] = words;
        words += word::kValues + group.size;
        for (uint32_t i = 0; i < group.size; ++i) {
            if (group.counters[i].column == layout::kTimeColumn) continue;
            columns_of[g] |= 1UL << group.counters[i].column;
            group_of[group.counters[i].column] = static_cast<uint8_t>(g);
        }
        at_start[groups - 1 - g] = at_stop[g] = static_cast<uint8_t>(g);
        if (group.source != Source::hardware) continue;
        hardware |= 1UL << g;
        groups_on[group.core_type] |= 1UL << g;
        largest_hardware_group = std::max(largest_hardware_group, group.size);
    }
    const bool is_hybrid = from.core_types > 1 && hardware != 0;
    alternating_groups = is_hybrid || from.turns > 1 ? from.hardware_groups : 0;
    const bool has_timer = groups != 0 && has_descriptors(from.groups[0].source);
    timer_groups = std::max(from.hardware_groups, has_timer ? 1U : 0U);
    std::copy_n(group_at, timer_groups, timer_at);
    if (is_hybrid) describe_core_types();
    if (from.all_threads) add_own_part();
}

void Shape::describe_core_types() {
    GroupSet* without_groups = std::find(groups_on, groups_on + plan->core_types, 0);
    if (without_groups != groups_on + plan->core_types) *without_groups = kNoHardware;
    if (plan->turns != 1) return;
    on_every_core_type = UINT64_MAX;
    for (uint32_t type = 0; type < plan->core_types; ++type)
        on_every_core_type &= columns_in(groups_on[type]);
    for (uint32_t g = 0; g < plan->hardware_groups; ++g)
        at_start[groups - plan->hardware_groups + g] = static_cast<uint8_t>(g);
}

void Shape::add_own_part() {
    own_part_at = words;
    words = team_reads_at() + team_reads::kWords;
    timer_groups = std::min(timer_groups, 1U);
    timer_at[0] += own_part_at;
    // What ran no longer tells where this thread is, so one calibration serves all core types.
    std::fill_n(groups_on, kMaxCoreTypes, 0);
    groups_on[0] = hardware;
    find_clocks();
}

void Shape::find_clocks() {
    for (uint32_t g = plan->hardware_groups; g < groups; ++g) {
        const GroupPlan& group = plan->groups[g];
        if (group.source != Source::software) continue;
        for (const CounterSpec& counter : std::span(group.counters, group.size)) {
            if (!is_clock(counter)) continue;
            clock_columns |= 1UL << counter.column;
            before_clocks_at_start = groups - 1 - g;
            before_clocks_at_stop = g;
        }
    }
}

void Shape::write_totals(const uint64_t* from, const uint64_t* to, const uint64_t* left_out,
                         uint64_t* totals) const {
    growth(from, to, totals);
    for (uint32_t c = 0; c < columns; ++c) totals[c] = excess(totals[c], left_out[c]);
    auto* group_totals = reinterpret_cast<layout::GroupTotal*>(totals + columns);
    for (uint32_t g = 0; g < groups; ++g) group_totals[g] = times(from, to, g);
}

uint64_t Shape::columns_in(GroupSet set) const {
    uint64_t bits = 0;
    for (uint32_t g = 0; g < groups; ++g) bits |= columns_of[g] * (set >> g & 1);
    return bits;
}

}  // namespace perfregion
