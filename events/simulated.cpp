#include "events/simulated.hpp"

#include "common/base/strings.hpp"
#include "events/event.hpp"

namespace perfregion::simulator {
namespace {

struct Counter {
    std::string_view event;
    uint32_t number;
};

constexpr Counter kCounters[] = {
    {"instructions", 0},
    {"branches", 1},
    {"branch-loads", 1},
    {"L1-dcache-loads", 2},
    {"dTLB-loads", 2},
    {"L1-dcache-stores", 3},
    {"dTLB-stores", 3},
    {"branch-misses", 4},
    {"branch-load-misses", 4},
    {"L1-dcache-load-misses", 5},
    {"L1-dcache-store-misses", 6},
    {"L1-icache-load-misses", 7},
    {"L2-misses", 8},
    {"cache-references", 8},
    {"LLC-loads", 9},
    {"LLC-load-misses", 10},
    {"cache-misses", 11},
    {"dTLB-load-misses", 12},
    {"dTLB-store-misses", 13},
    {"L2-references", 14},
};

}  // namespace

std::optional<uint32_t> counter_for(std::string_view canonical) {
    const std::string_view name = take_field(canonical, ':');
    for (const Counter& counter : kCounters) {
        if (counter.event == name && canonical == "u") return counter.number;
    }
    return std::nullopt;
}

const char* why_not(const layout::EventRecord& event, const CounterSpec& counter) {
    if (is_software(counter)) return "under simulation, software events would describe the simulator";
    if (event.nature == layout::Nature::cycles || event.nature == layout::Nature::slots)
        return "the simulator has no model of time, and does not invent cycles";
    if (!counter.exclude_kernel) return "the simulator sees user mode only; leave :k out";
    return "the simulator has no model for it; it has instructions, branches, loads, stores, and their "
           "misses";
}

}  // namespace perfregion::simulator
