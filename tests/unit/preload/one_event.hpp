// A thread's counters with one event, which count only what a test says.
#pragma once
#include <array>
#include <cstdint>
#include <memory>

#include "preload/counters/shape.hpp"
#include "preload/regions/totals.hpp"

namespace perfregion {

inline constexpr uint32_t kEventColumn = 1;

struct OneEvent {
    using Snapshot = std::array<uint64_t, word::kFirstGroup + word::kValues + 1>;

    OneEvent() {
        plan->columns = 2;
        plan->group_count = plan->hardware_groups = plan->core_types = plan->turns = 1;
        plan->groups[0].size = 1;
        plan->groups[0].counters[0].column = kEventColumn;
        shape.describe(*plan);
    }

    // Each event takes ten ticks.
    void work(uint64_t events, bool has_hardware = true) {
        now[word::kTime] += 10 * events;
        now[word::kFirstGroup + word::kEnabled] += 10 * events;
        if (!has_hardware) return;
        now[word::kFirstGroup + word::kRunning] += 10 * events;
        now[word::kFirstGroup + word::kValues] += events;
    }

    std::unique_ptr<CounterPlan> plan = std::make_unique<CounterPlan>();
    Shape shape{};
    Snapshot now{};
};

// As a reader of the recording finds it.
inline int64_t total_of(layout::NodeRecord& node, uint32_t column = kEventColumn) {
    const layout::ColumnTotals& totals = totals::columns_of(node)[column];
    return static_cast<int64_t>(totals.raw[node.calls & 1]) - totals.cost[node.calls & 1];
}

}  // namespace perfregion
