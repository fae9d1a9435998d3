// Where in the code a region's events happened, by function and line.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace perfregion {

// A copy that lasts as long as this process. Equal texts share one, since many regions name the same places.
std::string_view interned(std::string_view text);

// Its texts are interned. What is not known is empty.
struct Site {
    std::string_view function;  // an inlined one goes by its own name
    std::string_view module = {};
    std::string_view file = {};
    uint32_t line = 0;
    std::string_view source = {};  // that line's text at the time of the run

    Site of_function() const { return {function, module}; }
    auto operator<=>(const Site&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

// Of one event: samples, or exact counts.
struct Hot {
    std::string_view event;
    bool is_exact = false;
    uint64_t lost = 0;  // neither these nor `ours` are in the total
    uint64_t ours = 0;
    std::map<Site, uint64_t> counts = {};
    uint64_t period =
        0;  // only of the whole program: the events, or the nanoseconds, that a sample stands for

    uint64_t total() const;
    bool is_of_time() const { return event.starts_with("cpu-clock") || event.starts_with("task-clock"); }
};

using HotByEvent = std::vector<Hot>;

// Null if there is none.
const Hot* find_hot(const HotByEvent& all, std::string_view event);
// That of the same event as `whole`, or an empty one.
const Hot& part_of(const Hot& whole, const HotByEvent& all);
// Adds it if it is new.
Hot& hot_in(HotByEvent& all, std::string_view event, bool is_exact);

void add(HotByEvent& sum, const HotByEvent& more);
void subtract(HotByEvent& all, const HotByEvent& earlier);

using RankedSites = std::vector<std::pair<Site, uint64_t>>;

// Both are largest first. The second has only what has a line.
RankedSites functions_of(const Hot& hot);
RankedSites lines_of(const Hot& hot);

}  // namespace perfregion
