#include "cli/profile/warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/profile/marker_cost.hpp"
#include "cli/profile/saturating.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

using layout::ThreadProblem;

using Unbalanced = WarningCollector::Unbalanced;

// Says each way in which a region's calls went wrong.
class FaultList {
public:
    void add(uint64_t count, std::string_view noun, std::string_view what) {
        if (count != 0)
            text_ += fmt::format("{}{} {}", text_.empty() ? "" : ", and ", counted_noun(count, noun), what);
    }
    void tell(std::string_view kind_of_region, const std::string& name,
              std::vector<Warning>& warnings) const {
        if (!text_.empty())
            warnings.push_back(
                {"unbalanced", fmt::format("{} \"{}\" has {}", kind_of_region, name, text_), name});
    }

private:
    std::string text_;
};

constexpr std::string_view kEndedElsewhere =
    "that ended on another thread (not counted, as counters belong to one thread: in a coroutine or a "
    "fiber, measure the parts between suspensions)";

void add_marker_warnings(const std::string& name, const Unbalanced& faults, std::vector<Warning>& warnings) {
    FaultList list;
    list.add(faults.ended_elsewhere, "call", kEndedElsewhere);
    list.add(faults.stray_ends, "end",
             "with no begin (ignored: check the spelling, and that both are on one thread)");
    list.add(faults.crossed, "call",
             "that crossed the end of the enclosing region (both are counted, and overlap)");
    list.add(faults.never_ended, "begin",
             "with no end (not counted: look for a return, exit, longjmp, exception or suspended coroutine "
             "that skips the end)");
    list.tell("region", name, warnings);
}

void add_hook_warnings(const std::string& name, const Unbalanced& faults, std::vector<Warning>& warnings) {
    FaultList list;
    list.add(faults.ended_elsewhere, "call", kEndedElsewhere);
    list.add(
        faults.never_ended, "call",
        "that never returned (not counted: left by longjmp, suspended in a fiber, or still running at exit)");
    list.tell("function", name, warnings);
    if (faults.crossed == 0) return;
    warnings.push_back(
        {"fibers",
         fmt::format(
             "function \"{}\" was suspended while its thread ran on another stack, as fibers do. Its counts "
             "include what ran meanwhile: hook a function that does not switch",
             name),
         name});
}

// One process's faults of one region, by thread.
using ByThread = std::map<uint64_t, Unbalanced>;

// Pairs as many ends with begins as can be, but never two of one thread.
Unbalanced sum_of(const ByThread& threads) {
    Unbalanced sum;
    uint64_t most_of_one_thread = 0;
    for (const auto& [serial, faults] : threads) {
        add_to(sum.stray_ends, faults.stray_ends);
        add_to(sum.crossed, faults.crossed);
        add_to(sum.never_ended, faults.never_ended);
        uint64_t unpaired = faults.stray_ends;
        add_to(unpaired, faults.never_ended);
        most_of_one_thread = std::max(most_of_one_thread, unpaired);
    }
    uint64_t unpaired = sum.stray_ends;
    add_to(unpaired, sum.never_ended);
    sum.ended_elsewhere = std::min({sum.stray_ends, sum.never_ended, unpaired - most_of_one_thread});
    sum.stray_ends -= sum.ended_elsewhere;
    sum.never_ended -= sum.ended_elsewhere;
    return sum;
}

Warning thinned_warning(const Profile& profile, uint64_t skipped_calls) {
    std::string how;
    if (profile.skip != 0)
        how = fmt::format("the first {} left out",
                          profile.skip == 1 ? "call was" : fmt::format("{} calls were", profile.skip));
    if (profile.every > 1)
        how += fmt::format("{}one call in {} was measured", how.empty() ? "" : ", and then ", profile.every);
    return {"sampled", fmt::format("{}, for each path on each thread. Calls and totals are of the measured "
                                   "calls alone, without the {} skipped",
                                   how, skipped_calls)};
}

std::optional<Warning> thread_warning(ThreadProblem problem, WarningCollector::Occurrences seen) {
    const auto warning = [&](const char* kind, const std::string& what) {
        return Warning{kind, counted_noun(seen.count, "thread") + " " + what};
    };
    const std::string error = seen.error != 0 ? fmt::format(" ({})", error_text(seen.error)) : "";
    switch (problem) {
    case ThreadProblem::no_descriptors:
        return warning("no-counters",
                       "gave only calls and times, as counters would have taken file descriptors that "
                       "the program needs: raise `ulimit -n`, or ask for fewer events");
    case ThreadProblem::open_failed:
        return warning("no-counters",
                       "gave only calls and times, as the counters could not be opened" + error +
                           ": check `ulimit -n`, kernel.perf_event_paranoid and any seccomp filter");
    case ThreadProblem::map_failed:
        return warning("fallback",
                       "used read() in place of mapped pages, as the counters could not be mapped" + error +
                           ": raise `ulimit -l` or kernel.perf_event_mlock_kb");
    case ThreadProblem::counters_shared:
        return warning("fallback",
                       "used read() in place of rdpmc, as other events needed the hardware: ask for "
                       "fewer events, or stop other profilers and the NMI watchdog");
    case ThreadProblem::too_disturbed:
        return warning("fallback",
                       "used read() in place of mapped pages, as interruptions came too often to measure "
                       "the markers' cost with those: run on a less busy machine");
    case ThreadProblem::descriptors_closed:
        return warning("descriptors-closed",
                       "lost the counts of the calls that were open when the program closed "
                       "the counters' file descriptors: have it close only its own");
    case ThreadProblem::interrupted_marker:
        return warning("signal-handler",
                       "ran markers in a signal handler that interrupted a marker: those regions "
                       "are shown at the top level, and their markers stay in the counts of the regions they "
                       "interrupted. Block the signal around regions to nest them");
    default: return std::nullopt;
    }
}

// One for each cause, naming all the events that it affects.
void add_event_warnings(std::span<const ReportedEvent> events, std::vector<Warning>& warnings) {
    std::map<std::string_view, std::string> substitutes, missing;
    std::string dead, dead_in_some, doubtful;
    for (const ReportedEvent& event : events) {
        const auto list_in = [&](std::string& names) { names += (names.empty() ? "" : ", ") + event.name; };
        if (!event.substitution.empty()) list_in(substitutes[event.substitution]);
        if (event.liveness == Liveness::doubtful) list_in(doubtful);
        if (event.liveness == Liveness::dead) {
            list_in(event.available ? dead_in_some : dead);
        } else if (event.status > Status::partial) {
            list_in(missing[event.reason]);
        }
    }
    const auto tell_of_zeros = [&](const std::string& names, std::string_view what) {
        if (names.empty()) return;
        warnings.push_back(
            {"dead-counter", fmt::format("{} {}. A hypervisor's filter can let a counter open and "
                                         "never count: `perfregion doctor` tries them on real work",
                                         names, what)});
    };
    tell_of_zeros(dead,
                  "not counted: stayed at exactly 0 throughout, as a wrong code or a dead counter does");
    tell_of_zeros(dead_in_some, "not counted in some processes: stayed at exactly 0 there");
    tell_of_zeros(
        doubtful,
        "stayed at exactly 0 over a million instructions or more, which may be true of a rare event");
    for (const auto& [cause, names] : substitutes) {
        warnings.push_back(
            {"no-pmu", fmt::format("counted {} in place of the default events: {}", names, cause)});
    }
    for (const auto& [reason, names] : missing) {
        warnings.push_back({"not-counted", fmt::format("{} not counted: {}", names, reason)});
    }
}

}  // namespace

void restate_cost_warnings(RunFacts& profile) {
    std::erase_if(profile.warnings,
                  [](const Warning& old) { return old.kind == "slowed" || old.kind == "uncalibrated"; });
    if (auto slowed = slowed_warning(profile)) profile.warnings.push_back(std::move(*slowed));
    std::string names;
    for (const ReportedEvent& event : profile.events) {
        if (event.uncorrected) names += (names.empty() ? "" : ", ") + event.name;
    }
    if (names.empty()) return;
    profile.warnings.push_back(
        {"uncalibrated",
         fmt::format("the markers' cost in {} could not be measured for some calls, and is still in "
                     "their counts, whose uncertainty allows for it. Ask for fewer events, or keep "
                     "the program on one core type",
                     names)});
}

Warning no_markers_warning() {
    return {
        "no-markers",
        "no marker was reached. Put region_begin(\"name\") and region_end(\"name\") from <perfregion.h> "
        "around the "
        "code, build without -DPERFREGION_DISABLE, and check that the code runs and that no wrapper, such as "
        "sudo or env -i, drops LD_PRELOAD. To measure a program without editing it, name a function with "
        "--function, or add --openmp. LIKWID, PAPI and OpenMP must be shared libraries"};
}

std::string counted_noun(uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : noun.ends_with('s') ? "es" : "s");
}

void WarningCollector::add(const recorded::Process& process) {
    const layout::ProcessHeader& header = process.header;
    add_to(null_names_, header.null_names);
    add_to(past_limits_, header.past_limits);
    add_to(past_call_sites_, header.past_call_sites);
    add_to(too_reentrant_, header.too_reentrant);
    add_to(out_of_space_.count, header.out_of_space);
    if (header.space_error != 0) out_of_space_.error = header.space_error;

    std::set<std::pair<uint64_t, ThreadProblem>> seen;
    for (const recorded::ThreadPart& thread : process.threads) {
        if (thread.problem == ThreadProblem::none || !seen.emplace(thread.serial, thread.problem).second)
            continue;
        Occurrences& occurrences = thread_problems_[thread.problem];
        ++occurrences.count;
        if (thread.problem_error != 0) occurrences.error = thread.problem_error;
    }
    for (const recorded::Node& node : process.nodes) add_to(skipped_calls_, node.skipped_calls);
    add_unbalanced(process);
}

void WarningCollector::add_unbalanced(const recorded::Process& process) {
    std::map<RegionName, ByThread> by_region;
    for (const recorded::Node& node : process.nodes) {
        const recorded::Name& name = process.names[node.name];
        if (traits_of(name.origin).ends_at_next_begin) continue;
        if (node.stray_ends == 0 && node.crossed == 0 && node.unfinished == 0) continue;
        Unbalanced& faults = by_region[{name.text, name.origin}][process.threads[node.thread].serial];
        add_to(faults.stray_ends, node.stray_ends);
        add_to(faults.crossed, node.crossed);
        add_to(faults.never_ended, node.unfinished);
    }
    for (const auto& [region, threads] : by_region) {
        const Unbalanced sum = sum_of(threads);
        Unbalanced& faults = unbalanced_[region];
        add_to(faults.ended_elsewhere, sum.ended_elsewhere);
        add_to(faults.stray_ends, sum.stray_ends);
        add_to(faults.crossed, sum.crossed);
        // Regions that a signal or an exec left open are no fault of the markers.
        if (process.header.exited != 0) add_to(faults.never_ended, sum.never_ended);
    }
}

std::vector<Warning> WarningCollector::finish(const Profile& profile) const {
    std::vector<Warning> warnings;
    add_event_warnings(profile.events, warnings);
    if (skipped_calls_ != 0) warnings.push_back(thinned_warning(profile, skipped_calls_));
    for (const auto& [problem, seen] : thread_problems_) {
        if (auto warning = thread_warning(problem, seen)) warnings.push_back(std::move(*warning));
    }
    const auto dropped = [&](const char* kind, uint64_t count, std::string_view noun,
                             const std::string& why) {
        if (count != 0)
            warnings.push_back({kind, fmt::format("dropped {} {}", counted_noun(count, noun), why)});
    };
    dropped("null-name", null_names_, "marker", "whose name was NULL: pass a string");
    dropped(
        "limit", past_limits_, "call",
        fmt::format("past the limits of {} levels, {} bytes in a name and {} regions in a process: use fewer "
                    "distinct names, or end regions before beginning others",
                    layout::kMaxDepth, layout::kMaxNameBytes, layout::kMaxNodes));
    dropped("limit", past_call_sites_, "hooked call",
            "past the limit on call sites, or on tail calls in a row: hook fewer functions");
    dropped("out-of-space", out_of_space_.count, "call",
            fmt::format("as the recording could not grow ({}): {}", error_text(out_of_space_.error),
                        out_of_space_.error == EPERM ? "let the program's seccomp filter allow that"
                                                     : "free some space, or raise `ulimit -f` or `-v`"));
    dropped("signal-handler", too_reentrant_, "call",
            "in signal handlers that were nested too deeply: block other signals in the handler");
    for (const auto& [region, faults] : unbalanced_) {
        const auto& [name, origin] = region;
        (traits_of(origin).is_hooked ? add_hook_warnings : add_marker_warnings)(name, faults, warnings);
    }
    return warnings;
}

}  // namespace perfregion
