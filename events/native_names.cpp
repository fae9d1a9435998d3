#include "events/native_names.hpp"

#include "common/base/nearest.hpp"
#include "common/settings/settings.hpp"
#include "common/values/words.hpp"
#include "events/generic.hpp"
#include "events/native.hpp"
#include "events/pmu_terms.hpp"
#include "events/portable.hpp"
#include "events/presets.hpp"
#include "events/sets.hpp"
#include "events/table_names.hpp"

namespace perfregion {
namespace {

// LIKWID's groups and events, and perf's metrics and events of its own.
constexpr Hint kEventHints[] = {
    {"MEM MEM_DP MEM_SP MEM_READ MEM_WRITE NUMA HBM memory bandwidth",
     "use -e cache: its LLC-load-misses go to memory. Bandwidth is counted for a whole package, not for a "
     "thread"},
    {"L1 L2 L3 L2CACHE L3CACHE CACHES DATA", "use -e cache"},
    {"ICACHE", "use -e L1-icache-load-misses"},
    {"switches ctx-switches", "use -e context-switches"},
    {"FLOPS_DP FLOPS_SP FLOPS_AVX FLOPS_HP FLOPS_FMA FLOPS_X87 flop gflops", "use -e flops"},
    {"TLB_DATA TLB_INSTR TLB_L1 TLB_L2", "use -e tlb"},
    {"TMA TopdownL1 TopdownL2 PipelineL1 UOPS retiring bad_speculation frontend_bound backend_bound",
     "use -e topdown"},
    {"CYCLE_ACTIVITY CYCLE_STALLS", "use -e stalls"},
    {"CLOCK CPI IPC", "use -e instructions,cycles: the report then has the IPC"},
    {"ENERGY power", "energy is counted for a whole package, not for a thread; use perf stat -a"},
    {"INSTR_RETIRED_ANY", "use -e instructions"},
    {"CPU_CLK_UNHALTED_CORE ACTUAL_CPU_CLOCK", "use -e cycles"},
    {"CPU_CLK_UNHALTED_REF MAX_CPU_CLOCK", "use -e ref-cycles"},
    {"duration_time wall wall-time walltime", "wall time is always counted, as `time`"},
    {"user_time system_time cpu-time", "use -e task-clock, for time on a CPU"},
};

bool ends_in_likwid_counter(std::string_view name) {
    const size_t colon = name.rfind(':');
    const std::string_view counter = first_chars(name, name.find_last_not_of("0123456789") + 1);
    return colon != std::string_view::npos && is_among(after_chars(counter, colon + 1), "PMC FIXC");
}

Problem unknown_event(std::string_view written, std::string_view name, NativeResult result) {
    if (result == NativeResult::no_planner) {
        return Problem("the event ", in_quotes(written), " cannot be looked up: ", kNoPlanner);
    }
    if (const std::string_view stem = first_chars(name, name.find(':')); is_table_name(stem)) {
        return Problem("unknown modifier in ", in_quotes(written),
                       "; use :u, :k or :uk, or set fields as in cpu/", stem, ",cmask=1/");
    }
    if (const std::string_view hint = hint_for(first_chars(name, name.find(':')), kEventHints); !hint.empty())
        return Problem("unknown event ", in_quotes(written), "; ", hint);
    if (ends_in_likwid_counter(name))
        return Problem("unknown event ", in_quotes(written),
                       "; leave out LIKWID's counter, and write EVENT.MASK as `perfregion list` does");
    if (const size_t at = name.find("::"); at != std::string_view::npos) name = after_chars(name, at + 2);
    EventName dotted;
    for (const char c : name) dotted.append(c == ':' ? '.' : c);
    NearestName nearest(dotted.view());
    std::string_view attributes = dotted.view();
    const auto offer = [&](std::string_view known, std::string_view = {}) { nearest.offer(known); };
    if (result == NativeResult::bad_attribute) for_each_native_name(take_field(attributes, '.'), offer);
    if (nearest.best().empty()) {
        for_each_generic_name(offer, true);
        offer("time");
        for_each_portable_name(offer);
        for_each_preset_name(offer);
        for_each_set_name(offer);
        for_each_core_pmu([&](const Pmu& pmu) { pmu.for_each_event(offer); });
        for_each_native_name({}, offer);
    }
    for_each_table_name(offer);

    Problem problem("unknown event ", in_quotes(written));
    if (result == NativeResult::bad_attribute)
        problem.append(" (a unit mask or modifier is wrong or missing)");
    problem.append(nearest.question(), nearest.best().empty() ? "; `perfregion list` shows the events." : "");
    if (std::ranges::any_of(written, is_space)) problem.append(" Separate events with commas.");
    if (result == NativeResult::no_library && environment_value(variable::kEventTables).empty())
        problem.append(" Native names need libpfm.so.4, for which see `perfregion doctor`; or set ",
                       variable::kEventTables);
    return problem;
}

}  // namespace

Problem parse_native(std::string_view written, std::string_view name, Event& event) {
    if (const auto problem = parse_table_name(written, name, event)) return *problem;
    const NativeResult result = encode_native(EventName(name).c_str(), event);
    if (result != NativeResult::encoded) {
        const EventName other = qualified_other_event(name);
        return other.empty() ? unknown_event(written, name, result) : parse_pmu_event(other.view(), event);
    }
    const uint32_t type = event.counter.type;
    // libpfm has its own names for the generic events.
    if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_SOFTWARE) {
        if (const EventName generic = generic_name_of(event.counter); !generic.empty())
            event.canonical = generic;
    } else {
        event.native = true;
    }
    return {};
}

}  // namespace perfregion
