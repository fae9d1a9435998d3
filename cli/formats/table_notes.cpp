#include "cli/formats/table_notes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "cli/formats/grid.hpp"
#include "cli/profile/saturating.hpp"
#include "cli/profile/warnings.hpp"
#include "cli/report/metrics.hpp"
#include "cli/report/text/numbers.hpp"
#include "cli/report/text/text.hpp"
#include "common/base/system_names.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {
namespace {

constexpr size_t kWarningsOfOneKind = 20;
constexpr size_t kQuotedNameWidth = 40;

// The figures that got one verdict, and the one of them that best shows what to do.
struct Affected {
    std::set<size_t> events;
    bool by_markers = false;
    bool by_hooks = false;
    bool by_multiplexing = false;
    bool example_is_hooked = false;
    std::pair<bool, double> example_rank{false, 0};
    std::string example;
};

struct Survey {
    std::map<Verdict, Affected> verdicts;
    std::set<Status> statuses;
    bool unfinished = false;
    bool recursive = false;
};

std::string quoted_name(const Profile& profile, const Region& region) {
    return fmt::format("\"{}\"", shortened(as_printable(profile.names[region.name]), kQuotedNameWidth));
}

// Whether the allowance for the fences of nested calls alone keeps it from being good.
bool is_fenced(const ReportedEvent& event, const Tally& tally, const Count& count) {
    return count.verdict.value_or(Verdict::good) != Verdict::good &&
           overlap_allowance(event.nature, tally.nested_calls) * kGoodRatio >
               static_cast<double>(count.judged);
}

void add_figure(Affected& affected, const Profile& profile, const Region& region, size_t event,
                const Count& count, bool is_leading) {
    affected.events.insert(event);
    const ReportedEvent& described = profile.events[event];
    const bool is_hooked = traits_of(region.origin).is_hooked;
    if (count.status == Status::estimated) {
        affected.by_multiplexing = true;
    } else {
        (is_hooked ? affected.by_hooks : affected.by_markers) = true;
    }
    // More work makes rare events such as misses no more common, so they give no example.
    if (count.status == Status::estimated || (!is_leading && event != kTimeEvent)) return;

    const double needed = static_cast<double>(*count.uncertainty) * kGoodRatio;
    const std::pair rank(is_leading, needed / std::max(1.0, static_cast<double>(count.judged)));
    if (rank <= affected.example_rank) return;
    affected.example_rank = rank;
    affected.example_is_hooked = is_hooked;
    const double per_call = needed / static_cast<double>(region.tally.outer_calls);
    affected.example =
        fmt::format(": {} needs about {} a call", quoted_name(profile, region),
                    event == kTimeEvent ? format_duration(per_call)
                                        : format_mean(per_call) + " " + as_printable(described.name));
    if (count.judged >= *count.uncertainty)
        affected.example += fmt::format(", {:.0f} times as much", std::ceil(rank.second));
    if (count.self && count.self != count.value) affected.example += ", or fewer measured calls inside it";
}

Survey survey_of(const Profile& profile) {
    Survey survey;
    for (const Region& region : profile.regions) {
        survey.unfinished = survey.unfinished || region.tally.unfinished != 0;
        survey.recursive = survey.recursive || region.tally.outer_calls != region.tally.calls;
        const std::vector<Count> counts = counts_of(profile, region.tally);
        const size_t leading = leading_event(profile, counts);
        for (size_t event = 0; event < counts.size(); ++event) {
            const Count& count = counts[event];
            survey.statuses.insert(count.status);
            if (count.verdict.value_or(Verdict::good) == Verdict::good) continue;
            add_figure(survey.verdicts[*count.verdict], profile, region, event, count, event == leading);
        }
    }
    return survey;
}

std::string advice_for(const Profile& profile, Verdict verdict, const Affected& affected) {
    std::string events;
    for (const size_t event : affected.events)
        events += (events.empty() ? "" : ", ") + as_printable(profile.events[event].name);
    std::string text = fmt::format("{}: may be off by over {}% ({}).", name_of(verdict),
                                   100 / (verdict == Verdict::noisy ? kGoodRatio : kNoisyRatio), events);
    const auto advise = [&](const char* advice, bool with_example) {
        text += advice + (with_example ? affected.example : "") + ".";
    };
    if (affected.by_markers) advise(" Put more work between the markers", !affected.example_is_hooked);
    if (affected.by_hooks) advise(" Hook a caller that does more work", affected.example_is_hooked);
    if (affected.by_multiplexing) text += " For estimates, run longer or ask for fewer events.";
    return text;
}

bool shows_off_cpu(const Region& region) {
    const auto in_part = [](const Part& part) { return notable_off_cpu(part.tally).has_value(); };
    return notable_off_cpu(region.tally) || std::ranges::any_of(region.per_thread, in_part) ||
           std::ranges::any_of(region.per_process, in_part);
}

std::string off_cpu_note(const Profile& profile) {
    if (std::ranges::none_of(profile.regions, shows_off_cpu)) return "";
    return "off CPU is the share of a region's time for which its thread was switched out, to wait or "
           "because "
           "the machine was busy. It is in the time, and is shown where it is over 5%.";
}

// Names the region with the most calls inside.
std::string fence_note(const Profile& profile) {
    const Region* example = nullptr;
    for (const Region& region : profile.regions) {
        if (region.tally.nested_calls <= (example != nullptr ? example->tally.nested_calls : 0)) continue;
        for (size_t event = 0; event < profile.events.size(); ++event) {
            if (is_fenced(profile.events[event], region.tally, count_of(profile, region.tally, event)))
                example = &region;
        }
    }
    if (example == nullptr) return "";
    return fmt::format(
        "Fences stop measured calls from overlapping, so a region around short ones can take far longer "
        "than it would without them: {} has {} inside. For its time and cycles, measure it alone.",
        quoted_name(profile, *example), counted_noun(example->tally.nested_calls, "call"));
}

std::string core_type_note(const Profile& profile) {
    std::string names;
    for (size_t event = 0; event < profile.events.size(); ++event) {
        const auto lacked_it = [&](const Region& region) {
            return event < region.tally.events.size() && region.tally.events[event].gaps.core_type;
        };
        if (std::ranges::any_of(profile.regions, lacked_it))
            names += (names.empty() ? "" : ", ") + as_printable(profile.events[event].name);
    }
    if (names.empty()) return "";
    return fmt::format(
        "One of the CPU's core types does not count {}. A region that ran on such cores lacks that part "
        "of the count, or all of it, and any metric that sets it against a count of all cores. "
        "Keep the program on the other cores with taskset.",
        names);
}

std::string coverage_of_program(const Profile& profile) {
    const uint64_t threads = profile.threads.size();
    const uint64_t from_start = std::min(profile.program->threads_from_start, threads);
    if (threads == 1) {
        return fmt::format("(program) is the one thread that reached a marker, from {}.",
                           from_start == 1 ? "the start of its process" : "its first marker");
    }
    return fmt::format(
        "(program) adds up the {} threads that reached a marker: {} from process start, {} from a first "
        "marker.",
        threads, from_start, threads - from_start);
}

}  // namespace

std::string label_of(const Profile& profile, const Region& region) {
    const std::string& name = profile.names[region.name];
    return name.empty() ? "\"\"" : as_printable(name);
}

std::string_view mark_of(Verdict verdict) {
    return verdict == Verdict::good ? "" : verdict == Verdict::noisy ? "?" : "!";
}

size_t leading_event(const Profile& profile, std::span<const Count> counts) {
    std::optional<size_t> leading;
    for (size_t event = 0; event < counts.size(); ++event) {
        if (profile.events[event].nature != layout::Nature::retired || !counts[event].value) continue;
        if (!leading || counts[event].value > counts[*leading].value) leading = event;
    }
    return leading.value_or(kTimeEvent);
}

std::string ending_of(const Profile& profile) {
    const Ending& ending = profile.run.ending;
    std::string text;
    if (ending.signal) {
        const char* name = signal_abbreviation(*ending.signal);
        text = fmt::format("The program was killed by signal {}{}. ", *ending.signal,
                           name != nullptr ? fmt::format(" (SIG{})", name) : "");
    } else if (ending.code.value_or(0) != 0) {
        text = fmt::format("The program exited with status {}. ", *ending.code);
    } else if (!ending.code) {
        return profile.running
                   ? "The program is still running: these are its calls so far."
                   : "How the program ended was not recorded: it may have been killed, or not have ended.";
    }
    return profile.running ? text + "Some of its processes are still running: these are their calls so far."
                           : text;
}

std::string facts_of(const Profile& profile) {
    std::string facts;
    const auto add = [&](const std::string& fact) { facts += (facts.empty() ? "" : ", ") + fact; };
    if (profile.since) add("since " + as_printable(*profile.since));
    if (profile.mode) add(fmt::format("{} mode", name_of(*profile.mode)));
    if (!profile.threads.empty()) add(counted_noun(profile.threads.size(), "thread"));
    if (profile.processes.size() > 1) add(counted_noun(profile.processes.size(), "process"));
    if (profile.ranks.size() > 1) {
        std::set<std::string_view> hosts;
        for (const recorded::Place& rank : profile.ranks) hosts.insert(rank.host);
        add(fmt::format("{} ranks on {}", profile.ranks.size(), counted_noun(hosts.size(), "host")));
    }
    if (!profile.recordings.empty()) add(fmt::format("sum of {} recordings", profile.recordings.size()));
    if (profile.repeat > 1) add(fmt::format("mean of {} runs", profile.repeat));
    if (profile.passes > 1) add(fmt::format("{} passes", profile.passes));
    if (profile.skip != 0) add(fmt::format("first {} left out", counted_noun(profile.skip, "call")));
    if (profile.every > 1) add(fmt::format("one call in {} measured", profile.every));
    if (profile.run.cpu) add(as_printable(*profile.run.cpu));
    return facts;
}

std::vector<std::string> disturbance_notes(const Profile& profile) {
    std::vector notes{off_cpu_note(profile), fence_note(profile), core_type_note(profile)};
    std::erase(notes, "");
    return notes;
}

void print_heading(const Profile& profile, Output& out) {
    std::string command = "perfregion:";
    for (const std::string& argument : profile.run.command) {
        const bool quoted = argument.empty() || argument.find(' ') != std::string::npos;
        command += fmt::format(" {0}{1}{0}", quoted ? "'" : "", as_printable(argument));
    }
    out << toned(out, Tone::strong, shortened(command, out.page().width)) << "\n";

    const std::string facts = facts_of(profile);
    if (!facts.empty()) out << shortened(facts, out.page().width) << "\n";

    const std::string ending = ending_of(profile);
    if (!ending.empty()) print_paragraph(out, "", ending);
}

void print_notes(const Profile& profile, const std::set<Status>& metric_statuses, Output& out) {
    const Survey survey = survey_of(profile);
    std::vector<std::pair<std::string, std::string>> notes;
    for (const auto& [verdict, affected] : survey.verdicts) {
        notes.emplace_back(std::string(mark_of(verdict)) + " ", advice_for(profile, verdict, affected));
    }
    if (profile.mode == layout::Mode::simulate) {
        notes.emplace_back("", fmt::format("Every count is simulated, not measured, with the caches {}.",
                                           as_printable(profile.run.cache.value_or("unknown"))));
    }
    if (survey.statuses.contains(Status::estimated)) {
        notes.emplace_back("~ ",
                           "estimated: scaled up from the share of the time (in brackets) for which it had a "
                           "counter. For exact counts, add --passes or ask for fewer events.");
    }
    if (survey.statuses.contains(Status::partial)) {
        notes.emplace_back("> ", "partial: only the share in brackets was counted, and the rest is missing.");
    }
    for (const Status status : metric_statuses) {
        if (status != Status::measured)
            notes.emplace_back("~ ",
                               fmt::format("before a metric: it comes from {} counts.", name_of(status)));
    }
    for (const std::string& note : disturbance_notes(profile)) notes.emplace_back("", note);
    std::string metrics;
    for (const Metric& metric : metrics_of(profile)) {
        if (metric.title == "MPKI") metrics = "MPKI is misses per thousand instructions.";
    }
    for (const MetricDefinition& metric : profile.metrics)
        metrics +=
            fmt::format("{}{} is {}.", metrics.empty() ? "" : " ", metric.name, as_printable(metric.text));
    if (!metrics.empty()) notes.emplace_back("", metrics);
    if (profile.repeat > 1)
        notes.emplace_back("", "Spread is the standard deviation of the runs' totals, over their mean.");
    if (profile.hidden_regions != 0)
        notes.emplace_back("", fmt::format("--filter or --top left out {}.",
                                           counted_noun(profile.hidden_regions, "region")));
    if (survey.unfinished)
        notes.emplace_back("", "Unfinished calls began and did not end: they add to no figure.");
    if (survey.recursive)
        notes.emplace_back("", "A recursive call adds to the calls; its counts are in the outer call's.");
    if (profile.threads.size() > 1) {
        notes.emplace_back("",
                           "A region counts only its own thread. Its figures, time too, are sums over the "
                           "threads that ran it.");
    }
    if (profile.program) notes.emplace_back("", coverage_of_program(profile));

    if (!notes.empty()) out << "\n";
    for (const auto& [lead, text] : notes) print_paragraph(out, lead, text, Tone::caution);
}

void print_warnings(const Profile& profile, Output& out) {
    if (!profile.warnings.empty()) out << "\n";
    std::map<std::string_view, size_t> seen;
    for (const Warning& warning : profile.warnings) {
        if (++seen[warning.kind] > kWarningsOfOneKind) continue;
        print_paragraph(out, warning.kind == "no-pmu" ? "note: " : "warning: ", as_printable(warning.message),
                        Tone::caution);
    }
    for (const auto& [kind, count] : seen) {
        if (count <= kWarningsOfOneKind) continue;
        print_paragraph(out, "warning: ",
                        fmt::format("{} more of the kind \"{}\": --format json lists them all",
                                    count - kWarningsOfOneKind, as_printable(kind)),
                        Tone::caution);
    }
}

}  // namespace perfregion
