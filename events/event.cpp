#include "events/event.hpp"

#include "common/values/lists.hpp"
#include "events/designs.hpp"
#include "events/generic.hpp"
#include "events/native_names.hpp"
#include "events/pmu_terms.hpp"
#include "events/portable.hpp"
#include "events/presets.hpp"
#include "events/spelling.hpp"

namespace perfregion {
namespace {

constexpr size_t kLongestName = sizeof layout::EventRecord::name - 1;

// Removes :u, :k and their combinations from the end; after `pmu/.../` the colon is optional. With none,
// only user mode counts.
std::string_view take_modifiers(std::string_view name, CounterSpec& counter) {
    bool user = false;
    bool kernel = false;
    for (size_t mark = 0; (mark = name.find_last_of(":/")) != std::string_view::npos;) {
        const std::string_view letters = after_chars(name, mark + 1);
        if (letters.empty() || letters.find_first_not_of("ukUK") != std::string_view::npos) break;
        for (const char letter : letters) (lower_case(letter) == 'u' ? user : kernel) = true;
        name = first_chars(name, name[mark] == '/' ? mark + 1 : mark);
    }
    counter.exclude_user = kernel && !user;
    counter.exclude_kernel = !kernel;
    return name;
}

// PAPI's `=delta` is what every event is here. Returns whether its opposite, `=instant`, was there.
bool take_papi_kind(std::string_view& name) {
    const size_t mark = name.rfind('=');
    const std::string_view kind = mark != std::string_view::npos ? after_chars(name, mark + 1) : "";
    if (kind == "delta" || kind == "instant") name = first_chars(name, mark);
    return kind == "instant";
}

// These happen in the kernel, so in user mode they would read 0.
bool needs_kernel_mode(const CounterSpec& counter) {
    if (counter.type == PERF_TYPE_TRACEPOINT || is_context_switches(counter)) return true;
    return counter.type == PERF_TYPE_SOFTWARE && (counter.config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                                  counter.config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

// `name` has no modifiers for the mode.
Problem encode_name(std::string_view written, std::string_view name, Event& event) {
    if (name.find('/') != std::string_view::npos) return parse_pmu_event(name, event);
    std::string_view unknown_modifier = name;
    std::string_view stem = take_field(unknown_modifier, ':');
    if (const std::string_view ours = event_of_preset(stem); !ours.empty()) stem = ours;
    if (encode_generic(stem, event.counter)) {
        event.canonical = generic_name_of(event.counter);
        if (event.canonical.view() == "branches") prefer_retired_branches(event);
    } else if (!encode_portable(stem, event) && !refuse_preset(stem, event)) {
        const EventName listed = qualified_core_event(name);
        if (!listed.empty()) return parse_pmu_event(listed.view(), event);
        return encode_topdown_event(name, event) ? Problem() : parse_native(written, name, event);
    }
    if (unknown_modifier.empty()) return {};
    return Problem("unknown modifier in ", in_quotes(written),
                   "; use :u for user mode, :k for kernel mode or :uk for both");
}

// Intel gives these the event code 0 and unit masks from 0x80.
bool is_top_down_metric(const CounterSpec& counter) {
    const bool is_raw = counter.type == PERF_TYPE_RAW || counter.type >= PERF_TYPE_MAX;
    return is_raw && (counter.config & 0x80ff) == 0x8000 && is_intel(cpu_id());
}

// By the words in a vendor's name for it.
std::optional<layout::Nature> nature_by_name(std::string_view canonical) {
    const auto has = [&](std::string_view word) { return canonical.find(word) != std::string_view::npos; };
    if (has("clk")) return layout::Nature::cycles;
    if (has("slot") || is_topdown_event(stem_of(canonical))) return layout::Nature::slots;
    if (has("cycle") || has("stall")) return layout::Nature::cycles;
    return has("uops") && !has("mem_") ? std::optional(layout::Nature::slots) : std::nullopt;
}

}  // namespace

std::string_view take_event_name(std::string_view& list) {
    size_t end = 0;
    for (; end < list.size() && kDividers.find(list[end]) == std::string_view::npos; ++end) {
        if (list[end] != '/' && list[end] != '{') continue;
        const size_t closing = list.find(list[end] == '{' ? '}' : '/', end + 1);
        if (closing != std::string_view::npos) end = closing;
    }
    const std::string_view name = first_chars(list, end);
    list = after_chars(list, end + 1);
    return trimmed(name);
}

Problem parse_event(std::string_view written, Event& event) {
    if (written.size() > kLongestName) {
        return Problem("the event name ", in_quotes(written), " is longer than ", kLongestName,
                       " characters; separate events with commas");
    }
    EventName compact;
    for (const char c : written) {
        if (!is_space(c)) compact.append(c);
    }
    CounterSpec& counter = event.counter;
    std::string_view name = compact.view();
    const bool is_instant = take_papi_kind(name);
    name = take_modifiers(name, counter);
    if (const Problem problem = encode_name(written, name, event); !problem.empty()) return problem;
    if (!event.on_cores.empty()) counter = event.on_cores.all().front().counter;
    if (is_instant) {
        event.canonical.append("=instant");
        event.refusal =
            Problem("a region counts what changed in it, not the value at its end; leave =instant out");
        event.needs_a_pmu = false;
    } else if (is_top_down_metric(counter)) {
        event.refusal = Problem(
            "it is an 8-bit share of all `slots` since the kernel last read it, which is too coarse for a "
            "region; use -e topdown");
    }

    if (needs_kernel_mode(counter)) counter.exclude_user = counter.exclude_kernel = false;
    event.nature = nature_of(counter);
    const bool is_vendors = event.native || !event.on_cores.empty() || event.needs_a_pmu;
    event.canonical.append(':', counter.exclude_user ? "" : "u", counter.exclude_kernel ? "" : "k");
    if (is_vendors) event.nature = nature_by_name(event.canonical.view()).value_or(event.nature);
    if (event.canonical.overflowed())
        return Problem("the event ", in_quotes(written), " is too long; leave out some terms");
    return {};
}

}  // namespace perfregion
