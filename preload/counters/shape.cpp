#include "preload/counters/shape.hpp"

namespace perfregion {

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
    if (!is_hybrid) return;

    GroupSet* without_groups = std::find(groups_on, groups_on + from.core_types, 0);
    if (without_groups != groups_on + from.core_types) *without_groups = kNoHardware;
    if (from.turns != 1) return;
    on_every_core_type = UINT64_MAX;
    for (uint32_t type = 0; type < from.core_types; ++type) on_every_core_type &= columns_in(groups_on[type]);
    for (uint32_t g = 0; g < from.hardware_groups; ++g)
        at_start[groups - from.hardware_groups + g] = static_cast<uint8_t>(g);
}

uint64_t Shape::columns_in(GroupSet set) const {
    uint64_t bits = 0;
    for (uint32_t g = 0; g < groups; ++g) bits |= columns_of[g] * (set >> g & 1);
    return bits;
}

}  // namespace perfregion
