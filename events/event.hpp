// What an event's name stands for, before any PMU has been asked.
#pragma once
#include <linux/perf_event.h>

#include <span>
#include <string_view>

#include "common/base/text.hpp"
#include "events/plan.hpp"

namespace perfregion {

using EventName = Text<sizeof layout::EventRecord::name>;

inline constexpr uint32_t kMaxCoreTypes = 8;

// An event's encoding on each core PMU that has one.
class CoreCodes {
public:
    struct Code {
        uint32_t pmu;
        CounterSpec counter;
    };

    void add(uint32_t pmu, const CounterSpec& counter) {
        if (size_ < kMaxCoreTypes) codes_[size_++] = {pmu, counter};
    }
    bool empty() const { return size_ == 0; }
    std::span<const Code> all() const { return {codes_, size_}; }

private:
    Code codes_[kMaxCoreTypes]{};
    uint32_t size_ = 0;
};

// What to ask the kernel for.
struct WantedCounter {
    CounterSpec counter{};     // not yet tied to a core type or a column
    bool native = false;       // encoded for one kind of core
    bool is_optional = false;  // it is left out, rather than make the others take turns
    uint32_t braces = 0;       // which {a,b} it is in, from 1
    CoreCodes on_cores;        // if there are any, no other core type counts it, and `counter` is the first
};

struct Event : WantedCounter {
    layout::Nature nature = layout::Nature::other;
    EventName canonical;
    EventName label;           // from `name=`: what reports call it
    Problem refusal;           // why a valid name cannot be counted here; it must then not be opened
    bool needs_a_pmu = false;  // where there is none, that is a better reason than `refusal`
};

inline bool is_software(const CounterSpec& counter) {
    return counter.type == PERF_TYPE_SOFTWARE || counter.type == PERF_TYPE_TRACEPOINT;
}

inline bool is_context_switches(const CounterSpec& counter) {
    return counter.type == PERF_TYPE_SOFTWARE && counter.config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

// Removes the first name from a list, which is split at commas outside `pmu/.../` and `{...}`. The name is
// trimmed.
std::string_view take_event_name(std::string_view& list);

// Fills a fresh event from a name with its modifiers. Asks libpfm about a name that is not known otherwise.
Problem parse_event(std::string_view name, Event& event);

}  // namespace perfregion
