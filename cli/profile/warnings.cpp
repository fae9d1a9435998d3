#include "cli/profile/warnings.hpp"

#include <fmt/format.h>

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
    "that ended on another thread (not counted: measure the parts between suspensions)";

void add_marker_warnings(const std::string& name, const Unbalanced& faults, std::vector<Warning>& warnings) {
    FaultList list;
    list.add(faults.ended_elsewhere, "call", kEndedElsewhere);
    list.add(faults.stray_ends, "end",
             "with no begin (ignored: check the spelling, and that both are on one thread)");
    list.add(faults.crossed, "call",
             "that crossed the end of the enclosing region (both are counted, and overlap)");
    list.add(
        faults.abandoned, "begin",
        "with no end (not counted: look for a return, exit, longjmp, exception or suspension that skips it)");
    list.tell("region", name, warnings);
}

void add_hook_warnings(const std::string& name, const Unbalanced& faults, std::vector<Warning>& warnings) {
    FaultList list;
    list.add(faults.ended_elsewhere, "call", kEndedElsewhere);
    list.add(faults.abandoned, "call", "that never returned (not counted: left by longjmp or in a fiber)");
    list.tell("function", name, warnings);
    if (faults.crossed == 0) return;
    warnings.push_back({"fibers",
                        fmt::format("function \"{}\" counts other fibers' work, done while it was suspended: "
                                    "hook one that does not switch",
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
        add_to(sum.abandoned, std::min(faults.abandoned, faults.never_ended));
        uint64_t unpaired = faults.stray_ends;
        add_to(unpaired, faults.never_ended);
        most_of_one_thread = std::max(most_of_one_thread, unpaired);
    }
    uint64_t unpaired = sum.stray_ends;
    add_to(unpaired, sum.never_ended);
    sum.ended_elsewhere = std::min({sum.stray_ends, sum.never_ended, unpaired - most_of_one_thread});
    sum.stray_ends -= sum.ended_elsewhere;
    sum.never_ended -= sum.ended_elsewhere;
    sum.abandoned -= std::min(sum.abandoned, sum.ended_elsewhere);
    return sum;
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
        return warning(
            "signal-handler",
            "ran markers in a signal handler that interrupted a marker: those regions are shown at the top "
            "level, and their cost stays in the interrupted ones. Block the signal around regions");
    default: return std::nullopt;
    }
}

// Several runs each have their own share.
void keep_first_of_kind(std::vector<Warning>& warnings, std::string_view kind) {
    const auto is_of_kind = [&](const Warning& warning) { return warning.kind == kind; };
    const auto first = std::ranges::find_if(warnings, is_of_kind);
    if (first == warnings.end()) return;
    warnings.erase(std::remove_if(first + 1, warnings.end(), is_of_kind), warnings.end());
}

}  // namespace

void restate_cost_warnings(RunFacts& profile) {
    std::erase_if(profile.warnings,
                  [](const Warning& old) { return old.kind == "slowed" || old.kind == "uncalibrated"; });
    keep_first_of_kind(profile.warnings, kOtherThreadsWarning);
    if (auto slowed = slowed_warning(profile)) profile.warnings.push_back(std::move(*slowed));
    std::string names;
    for (const ReportedEvent& event : profile.events) {
        if (event.uncorrected) names += (names.empty() ? "" : ", ") + event.name;
    }
    if (names.empty()) return;
    profile.warnings.push_back(
        {"uncalibrated",
         fmt::format("the markers' cost in {} could not be measured for some calls, and is still in "
                     "their counts: ask for fewer events, or stay on one core type",
                     names)});
}

Warning no_markers_warning() {
    return {"no-markers",
            "no marker was reached: let --auto pick functions and loops, see them with --hot, name one "
            "with --function, add --openmp, or call region_begin and region_end. "
            "If the program has markers, check for -DPERFREGION_DISABLE, sudo and env -i"};
}

void reword_for_running_program(std::vector<Warning>& warnings) {
    for (Warning& warning : warnings) {
        if (warning.kind == "no-markers") warning.message = "no marker has been reached yet";
    }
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
    add_unbalanced(process);
    events_.add(process);
    other_threads_.add(process);
    overlaps_.add(process);
}

void WarningCollector::add_unbalanced(const recorded::Process& process) {
    std::map<RegionName, ByThread> by_region;
    for (const recorded::Node& node : process.nodes) {
        const recorded::Name& name = process.names[node.name];
        if (traits_of(name.origin).ends_at_next_begin) continue;
        if (node.stray_ends == 0 && node.crossed == 0 && node.unfinished == 0) continue;
        const recorded::ThreadPart& thread = process.threads[node.thread];
        Unbalanced& faults = by_region[{name.text, name.origin}][thread.serial];
        const bool may_be_in_progress = thread.alive_at_exit && traits_of(name.origin).ends_with_frame;
        add_to(faults.abandoned, may_be_in_progress ? node.details.abandoned_calls : node.unfinished);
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
        if (process.header.exited != 0) add_to(faults.abandoned, sum.abandoned);
    }
}

std::vector<Warning> WarningCollector::finish(const Profile& profile) const {
    std::vector<Warning> warnings = events_.finish(profile.events);
    if (auto warning = other_threads_.warning()) warnings.push_back(std::move(*warning));
    if (auto warning = overlaps_.warning()) warnings.push_back(std::move(*warning));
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
