#include "events/portable.hpp"

#include "events/cpu_model.hpp"
#include "events/pmu_terms.hpp"

namespace perfregion {
namespace {

using namespace design;

struct DesignCode {
    Designs designs;
    uint32_t config;
};

struct Portable {
    std::string_view name;
    std::string_view description;
    std::string_view arm_event;  // the kernel lists it in sysfs only where the core has it
    DesignCode codes[5];
};

constexpr Designs kSinceSkylake = kSkylake | kIceLake | kGoldenCove;
constexpr Designs kSinceBroadwell = kBroadwell | kSinceSkylake;
constexpr Designs kSinceHaswell = kHaswell | kSinceBroadwell;
constexpr Designs kEveryZen = kZen1 | kZen2 | kZen3 | kZen4;

// tests/e2e/test_event_sets.py has the vendor's name for each code, and compares it with libpfm4's.
constexpr Portable kPortable[] = {
    {"L2-references",
     "Requests that reached the L2 cache",
     "l2d_cache",
     {{kSinceHaswell, 0xe724}, {kEveryZen, 0xff64}}},
    {"L2-misses",
     "Requests that missed the L2 cache",
     "l2d_cache_refill",
     {{kSinceHaswell, 0x2724}, {kEveryZen, 0x0964}}},
    {"frontend-stalls",
     "Cycles in which the front end delivered nothing",
     "stall_frontend",
     {{kHaswell | kBroadwell | kSkylake, 0x400019c},
      {kIceLake, 0x500019c},
      {kGoldenCove, 0x600019c},
      {kZen2 | kZen3 | kZen4, 0xa9}}},
    {"backend-stalls", "Cycles in which the back end accepted nothing", "stall_backend", {}},
    {"memory-stalls",
     "Cycles stalled while a load was outstanding",
     "stall_backend_mem",
     {{kHaswell | kBroadwell, 0x60006a3},
      {kSkylake | kIceLake, 0x140014a3},
      {kGoldenCove, 0x50021a6},
      {kZen4, 0xa2d6}}},
    {"total-stalls", "Cycles in which nothing was executed", "stall", {{kSinceHaswell, 0x40004a3}}},
    {"resource-stalls",
     "Cycles stalled for want of a resource in the back end",
     {},
     {{kHaswell | kBroadwell | kSkylake, 0x01a2}}},
    {"conditional-branches",
     "Conditional branches",
     {},
     {{kHaswell | kBroadwell | kSkylake, 0x01c4}, {kIceLake | kGoldenCove, 0x11c4}, {kEveryZen, 0xd1}}},
    {"fp-ops", "Floating-point operations", {}, {{kZen1, 0xff03}, {kZen2 | kZen3, 0x0f03}, {kZen4, 0x1f03}}},
    {"fp-x1", "Scalar floating-point instructions; an FMA counts twice", {}, {{kSinceBroadwell, 0x03c7}}},
    {"fp-x2", "Floating-point instructions on 2 elements", {}, {{kSinceBroadwell, 0x04c7}}},
    {"fp-x4", "Floating-point instructions on 4 elements", {}, {{kSinceBroadwell, 0x18c7}}},
    {"fp-x8",
     "Floating-point instructions on 8 elements",
     {},
     {{kBroadwell, 0x20c7}, {kSinceSkylake, 0x60c7}}},
    {"fp-x16", "Floating-point instructions on 16 elements", {}, {{kSinceSkylake, 0x80c7}}},
    {"fp-fixed-ops",
     "Scalar and Neon floating-point operations, speculative ones too",
     {},
     {{kNeoverseSve, 0x80c1}}},
    {"fp-scalable-ops",
     "SVE floating-point operations for each 128 bits of a vector, speculative ones too",
     {},
     {{kNeoverseSve, 0x80c0}}},
};

void add_design_code(const Portable& portable, Designs design, uint32_t pmu, Event& event) {
    for (const DesignCode& code : portable.codes) {
        if ((code.designs & design) == 0) continue;
        CounterSpec counter = event.counter;
        counter.type = pmu;
        counter.config = code.config;
        event.on_cores.add(pmu, counter);
    }
}

void map_to_cores(const Portable& portable, Event& event) {
    bool described = false;
    for_each_core_pmu([&](const Pmu& pmu) {
        described = true;
        CounterSpec counter = event.counter;
        if (!pmu.event(portable.arm_event).empty() &&
            encode_terms(pmu, portable.arm_event, counter).empty()) {
            event.on_cores.add(pmu.type(), counter);
        } else {
            add_design_code(portable, design_of(cpu_id(pmu.cpus().view()), pmu.name()), pmu.type(), event);
        }
    });
    if (!described) add_design_code(portable, design_of(cpu_id(), "cpu"), PERF_TYPE_RAW, event);
}

}  // namespace

bool encode_portable(std::string_view name, Event& event) {
    for (const Portable& portable : kPortable) {
        if (!equal_ignoring_case(name, portable.name)) continue;
        event.canonical = EventName(portable.name);
        event.counter.type = PERF_TYPE_RAW;
        map_to_cores(portable, event);
        if (event.on_cores.empty()) {
            event.refusal =
                Problem("perfregion has no mapping of ", portable.name, " for this CPU (", cpu_id(),
                        "); look for a native event with `perfregion list`, or give its code as "
                        "cpu/event=..,umask=../");
            event.needs_a_pmu = true;
        }
        return true;
    }
    return false;
}

void for_each_portable_name(NameVisitor visit) {
    for (const Portable& portable : kPortable) visit(portable.name, portable.description);
}

}  // namespace perfregion
