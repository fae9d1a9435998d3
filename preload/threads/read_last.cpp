#include "preload/threads/read_last.hpp"

#include <algorithm>
#include <span>

#include "common/base/strings.hpp"
#include "preload/bracket/thread.hpp"
#include "preload/process/process.hpp"

namespace perfregion {
namespace {

// By the name that the user gave, else by perf's name for it, with or without its modifier.
uint32_t column_of(std::string_view wanted) {
    wanted = trimmed(wanted);
    if (equal_ignoring_case(wanted, "time"))
        return setup.plan.mode != Mode::simulate ? layout::kTimeColumn : layout::kNoColumn;
    const std::span events(setup.plan.events, setup.plan.event_count);
    for (const layout::EventRecord& event : events) {
        if (equal_ignoring_case(wanted, event.name)) return event.column;
    }
    for (const layout::EventRecord& event : events) {
        std::string_view canonical = event.canonical;
        if (equal_ignoring_case(wanted, canonical) ||
            equal_ignoring_case(wanted, take_field(canonical, ':'))) {
            return event.column;
        }
    }
    return layout::kNoColumn;
}

template <bool Thorough>
[[gnu::always_inline]] inline int give(const LastCache::Entry& entry, uint64_t& value) {
    const int64_t last = last_value<Thorough>(*entry.name, setup.shape, entry.column);
    if (last == totals::kNotCounted) return -1;
    value = static_cast<uint64_t>(std::max<int64_t>(last, 0));
    if (entry.column == layout::kTimeColumn) value = setup.clock.to_nanoseconds(value);
    return 0;
}

// The markers themselves retire instructions and take cycles, so such a counter cannot have missed them.
bool is_dead(const Thread& thread, uint32_t column) {
    const Cost& cost = thread.ledger.costs.of[static_cast<uint32_t>(Origin::marker)][column];
    if (cost.overhead != 0 || cost.pair != 0 || setup.plan.mode == Mode::simulate) return false;
    return std::ranges::any_of(std::span(setup.plan.events, setup.plan.event_count), [&](const auto& event) {
        const std::string_view name = event.canonical;
        const bool always_occurs = event.nature == layout::Nature::retired || name.starts_with("cycles:");
        return event.column == column && always_occurs && !name.ends_with(":k");
    });
}

[[gnu::noinline]] int look_closer(const LastCache::Entry& entry, uint64_t& value, Thread& thread) {
    const int result = give<true>(entry, value);
    thread.open_gate();
    return result;
}

[[gnu::noinline]] int look_up(const char* region, const char* event, uint64_t& value, Thread& thread) {
    LastCache::Entry entry{region, event, nullptr, column_of(event)};
    for (const layout::OriginTraits& traits : layout::kOriginTraits) {
        if (entry.name == nullptr) entry.name = thread.tree.known_name(region, traits.origin);
    }
    const bool found =
        entry.name != nullptr && entry.column != layout::kNoColumn && !is_dead(thread, entry.column);
    const HiddenFromModels hidden;
    if (found && is_literal(region) && is_literal(event)) thread.last_cache.remember(entry);
    const int result = found ? give<true>(entry, value) : -1;
    thread.open_gate();
    return result;
}

}  // namespace

int read_last(const char* region, const char* event, uint64_t* value) {
    if (region == nullptr || event == nullptr || value == nullptr) return -1;
    Thread* thread = admit_if_set_up();
    if (thread == nullptr) return -1;
    const LastCache::Entry* known = thread->last_cache.find(region, event);
    if (known == nullptr) return look_up(region, event, *value, *thread);
    if (give<false>(*known, *value) != 0) return look_closer(*known, *value, *thread);
    thread->open_gate();
    return 0;
}

}  // namespace perfregion
