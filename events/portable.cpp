#include "events/portable.hpp"

#include "events/designs.hpp"
#include "events/pmu_terms.hpp"

namespace perfregion {
namespace {

struct Portable {
    std::string_view name;
    std::string_view description;
    std::string_view arm_event = {};  // the kernel lists it in sysfs only where the core has it
};

constexpr Portable kPortable[] = {
    {"L2-references", "Requests that reached the L2 cache", "l2d_cache"},
    {"L2-misses", "Requests that missed the L2 cache", "l2d_cache_refill"},
    {"frontend-stalls", "Cycles in which the front end delivered nothing", "stall_frontend"},
    {"backend-stalls", "Cycles in which the back end accepted nothing", "stall_backend"},
    {"memory-stalls", "Cycles stalled while a load was outstanding", "stall_backend_mem"},
    {"total-stalls", "Cycles in which nothing was executed", "stall"},
    {"resource-stalls", "Cycles stalled for want of a resource in the back end"},
    {"conditional-branches", "Conditional branches"},
    {"fp-ops", "Floating-point operations"},
    {"fp-x1", "Scalar floating-point instructions; an FMA counts twice"},
    {"fp-x2", "Floating-point instructions on 2 elements"},
    {"fp-x4", "Floating-point instructions on 4 elements"},
    {"fp-x8", "Floating-point instructions on 8 elements"},
    {"fp-x16", "Floating-point instructions on 16 elements"},
    {"fp-fixed-ops", "Scalar and Neon floating-point operations, speculative ones too"},
    {"fp-scalable-ops", "SVE floating-point operations for each 128 bits of a vector, speculative ones too"},
};

// Either name may be empty.
void map_to_cores(std::string_view in_table, std::string_view in_sysfs, Event& event) {
    for_each_core([&](const Core& core) {
        CounterSpec counter = event.counter;
        const bool is_listed = core.pmu != nullptr && !core.pmu->event(in_sysfs).empty();
        if (is_listed && encode_terms(*core.pmu, in_sysfs, counter).empty()) {
            event.on_cores.add(core.pmu->type(), counter);
        } else if (const auto code = code_on(core.design, in_table)) {
            counter.type = core.pmu != nullptr ? core.pmu->type() : uint32_t{PERF_TYPE_RAW};
            counter.config = *code;
            event.on_cores.add(counter.type, counter);
        }
    });
}

}  // namespace

bool encode_topdown_event(std::string_view name, Event& event) {
    if (!is_topdown_event(name)) return false;
    map_to_cores(name, {}, event);
    if (event.on_cores.empty()) return false;
    for (const char c : name) event.canonical.append(lower_case(c));
    return true;
}

void prefer_retired_branches(Event& event) {
    if (vendor_of(cpu_id().view()) != vendor::kArm) return;
    Event listed = event;
    map_to_cores({}, "br_retired", listed);
    size_t cores = 0;
    for_each_core([&](const Core&) { ++cores; });
    if (listed.on_cores.all().size() == cores) event.on_cores = listed.on_cores;
}

bool encode_portable(std::string_view name, Event& event) {
    for (const Portable& portable : kPortable) {
        if (!equal_ignoring_case(name, portable.name)) continue;
        event.canonical = EventName(portable.name);
        event.counter.type = PERF_TYPE_RAW;
        map_to_cores(portable.name, portable.arm_event, event);
        if (event.on_cores.empty()) {
            event.refusal =
                Problem("perfregion has no mapping of ", portable.name, " for this CPU (", cpu_id(),
                        "); look for a native event with `perfregion list`, which knows every CPU once "
                        "PERFREGION_EVENT_TABLES names perf's tables");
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
