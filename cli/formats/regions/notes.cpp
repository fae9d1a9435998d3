#include "cli/formats/regions/notes.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "cli/formats/numbers.hpp"
#include "cli/formats/regions/topdown.hpp"
#include "cli/formats/text.hpp"
#include "cli/profile/warnings.hpp"
#include "cli/report/design_metrics.hpp"
#include "common/base/system_names.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {
namespace {

constexpr size_t kQuotedNameWidth = 40;

// The marks that the reader sees, and the regions that have figures.
struct Shown {
    std::set<char> marks;
    bool has_bound = false;
    std::vector<const Report::Region*> regions;
};

Shown shown_in(const Report& report, std::span<const RowSubject> rows, const Sheet& sheet,
               std::span<const size_t> columns) {
    Shown shown;
    for (size_t i = 0; i < rows.size(); ++i) {
        const Row row = sheet.row(i);
        if (row.cells.empty()) continue;
        if (rows[i].kind == RowSubject::Kind::region)
            shown.regions.push_back(&report.regions[rows[i].region]);
        for (const size_t column : columns) {
            const Cell& cell = row.cells[column];
            if (cell.text.starts_with('~') || (cell.text.starts_with('>') && !cell.text.ends_with('%')))
                shown.marks.insert(cell.text[0]);
            shown.has_bound = shown.has_bound || cell.text.starts_with(kAtLeast);
            if (!cell.mark.empty()) shown.marks.insert(cell.mark[0]);
        }
    }
    return shown;
}

// More work makes rare events such as misses no more common, so there is advice only for time and exact
// counts. It is for the first region that needs any.
std::string advice_for(const Report& report, const Shown& shown) {
    for (const Report::Region* region : shown.regions) {
        const Figures& figures = region->figures;
        for (size_t event = 0; event < report.events.size(); ++event) {
            const ReportedEvent& described = report.events[event];
            const Count& count = figures.counts[event];
            const bool grows_with_work =
                event == kTimeEvent || described.canonical.starts_with("instructions");
            if (!grows_with_work || count.status != Status::measured || count.verdict == Verdict::good)
                continue;
            const auto judged = static_cast<double>(judged_value(figures, event));
            if (overlap_allowance(described.nature, figures.nested_calls) * kGoodRatio > judged) {
                return fmt::format(
                    " Measuring stops calls from overlapping, and {} has {} calls inside: for its true time, "
                    "measure it alone.",
                    quoted_name(*region), format_count(figures.nested_calls));
            }
            const double needed = static_cast<double>(count.uncertainty.value_or(0)) * kGoodRatio /
                                  static_cast<double>(figures.outer_calls);
            return fmt::format(" {}: {} needs about {}{} in each call.",
                               traits_of(region->origin).is_hooked ? "Hook a caller that does more work"
                                                                   : "Put more work between the markers",
                               quoted_name(*region), format_amount(needed, described.is_duration()),
                               event != kTimeEvent     ? " " + described.name
                               : judged < count.mean() ? " on the CPU"
                                                       : "");
        }
    }
    return "";
}

std::string verdict_note(const Report& report, const Shown& shown) {
    std::vector<std::string> meanings;
    if (shown.marks.contains('?'))
        meanings.push_back(fmt::format("? noisy: may be off by over {}%", 100 / kGoodRatio));
    if (shown.marks.contains('!'))
        meanings.push_back(fmt::format("! too small: may be off by over {}%", 100 / kNoisyRatio));
    return meanings.empty() ? "" : listed(meanings, ". ") + "." + advice_for(report, shown);
}

std::string core_type_note(const Report& report, const Shown& shown) {
    std::vector<std::string> names;
    for (size_t event = 0; event < report.events.size(); ++event) {
        // These have each core type's own events. Where the shares are withheld, another note says so.
        const std::vector<size_t> derived = metrics_derived_from(report.metrics, event);
        if (!derived.empty() && report.metrics[derived.front()].group == kTopDownGroup) continue;
        const auto lacked_it = [&](const Report::Region* region) {
            const Figures& figures = region->figures;
            const auto has_value = [&](size_t metric) { return figures.metrics[metric].has_value(); };
            const bool is_made_up_for = std::ranges::any_of(derived, has_value);
            return figures.counts[event].misses_a_core_type && !is_made_up_for;
        };
        if (std::ranges::any_of(shown.regions, lacked_it)) names.push_back(report.events[event].name);
    }
    if (names.empty()) return "";
    return fmt::format(
        "One of the CPU's core types does not count {}, so what ran there is missing, as is any metric that "
        "needs "
        "it. Keep the program on the other cores with taskset.",
        listed(names));
}

std::string all_threads_note(const Report& report) {
    const bool has_only_time = report.events.size() == 1;
    if (!report.all_threads || has_only_time) return "";
    return fmt::format(
        "Each region counts every thread of its process, waiting workers included: one that spins adds to "
        "the counts.{}",
        report.is_simulated() ? "" : " Time is that of the thread with the marker.");
}

std::string team_program_note(const Report& report) {
    std::vector<std::string> clauses;
    if (report.late_teams != 0)
        clauses.push_back(fmt::format("has {} only from its first marker",
                                      counted_noun(report.late_teams, "forked process")));
    if (report.threads.size() > 1 && !report.is_simulated())
        clauses.push_back(
            fmt::format("adds up the time of the {} threads that reached a marker", report.threads.size()));
    return clauses.empty() ? "" : fmt::format("(program) {}.", listed(clauses, ", and "));
}

// Nothing where it is simply the whole program.
std::string program_note(const Report& report) {
    if (report.all_threads) return team_program_note(report);
    const uint64_t threads = report.threads.size();
    const uint64_t late = threads - std::min(report.threads_from_start, threads);
    if (late == 0) return "";
    if (threads == 1) return "(program) is the one thread that reached a marker, from its first marker.";
    return fmt::format("(program) adds up the {} threads that reached a marker, {} of them from their first.",
                       threads, late);
}

}  // namespace

std::string quoted_name(const Report::Region& region) {
    return fmt::format("\"{}\"", shortened(region.name, kQuotedNameWidth));
}

std::string command_of(const RunFacts& run) {
    std::vector<std::string> words;
    for (const std::string& word : run.run.command) words.push_back(shell_word(word));
    return listed(words, " ");
}

std::string ending_of(const RunFacts& run) {
    const Ending& ending = run.run.ending;
    std::string text;
    if (ending.signal) {
        const char* name = signal_abbreviation(*ending.signal);
        text = fmt::format("The program was killed by signal {}{}. ", *ending.signal,
                           name != nullptr ? fmt::format(" (SIG{})", name) : "");
    } else if (ending.code.value_or(0) != 0) {
        text = fmt::format("The program exited with status {}. ", *ending.code);
    } else if (!ending.code) {
        return run.running
                   ? "The program is still running: these are its calls so far."
                   : "How the program ended was not recorded: it may have been killed, or not have ended.";
    }
    return run.running ? text + "Some of its processes are still running: these are their calls so far."
                       : text;
}

std::string facts_of(const RunFacts& run) {
    std::string facts;
    const auto add = [&](const std::string& fact) { facts += (facts.empty() ? "" : ", ") + fact; };
    if (run.since) add("since " + *run.since);
    if (run.mode)
        add(run.is_simulated() ? "every count simulated, not measured"
                               : fmt::format("{} mode", name_of(*run.mode)));
    if (!run.threads.empty()) {
        add(run.all_threads ? fmt::format("all threads, {} with markers", run.threads.size())
                            : counted_noun(run.threads.size(), "thread"));
    }
    if (run.processes.size() > 1) add(counted_noun(run.processes.size(), "process"));
    if (run.ranks.size() > 1) {
        std::set<std::string_view> hosts;
        for (const recorded::Place& rank : run.ranks) hosts.insert(rank.host);
        add(fmt::format("{} ranks on {}", run.ranks.size(), counted_noun(hosts.size(), "host")));
    }
    if (!run.recordings.empty()) add(fmt::format("sum of {} recordings", run.recordings.size()));
    if (run.repeat > 1) add(fmt::format("mean of {} runs", run.repeat));
    if (run.passes > 1) add(fmt::format("{} passes", run.passes));
    if (run.ruled_thinnings.empty()) {
        const auto [skip, every] = run.thinning;
        if (skip != 0) add(fmt::format("first {} left out", counted_noun(skip, "call")));
        if (every > 1) add(fmt::format("one call in {} measured", every));
    } else {
        add("--skip or --every set by pattern");
    }
    if (run.breakdown.grouping == Grouping::name) add("each name summed over its paths");
    if (run.run.cpu && !run.is_simulated()) add(*run.run.cpu);
    return facts;
}

std::vector<std::string> notes_on(const Report& report, std::span<const RowSubject> rows, const Sheet& sheet,
                                  std::span<const size_t> columns) {
    const Shown shown = shown_in(report, rows, sheet, columns);
    std::vector<std::string> notes;
    const auto note = [&](const std::string& text) {
        if (!text.empty() && std::ranges::count(notes, text) == 0) notes.push_back(text);
    };
    for (const std::string& text : topdown_notes(report, shown.regions)) note(text);
    note(verdict_note(report, shown));
    if (shown.marks.contains('~'))
        note(
            "~ estimated: scaled up from a share of the time. For exact counts, add --passes or ask for "
            "fewer events.");
    const auto took_turns = [](const Report::Region* region) {
        return std::ranges::any_of(region->figures.counts, &Count::took_turns);
    };
    if (!shown.marks.contains('~') && std::ranges::any_of(shown.regions, took_turns))
        note(
            "The events took turns on the counters. For exact counts, add --passes or ask for fewer events.");
    if (shown.marks.contains('>'))
        note("> partial: only the share in brackets was counted, and the rest is missing.");
    if (shown.has_bound)
        note(
            "≥ at least: some calls inside it lie outside its own measured calls, as when the last one never "
            "ended.");
    const auto has_skipped = [](const Report::Region* region) { return region->figures.skipped_calls != 0; };
    if (report.sort_key.allows_for_skipped && std::ranges::any_of(shown.regions, has_skipped))
        note("Rows are in the order that their totals would have with the skipped calls.");
    note(core_type_note(report, shown));
    note(all_threads_note(report));
    for (const size_t column : columns) note(sheet.columns[column].note);
    const auto is_recursive = [](const Report::Region* region) {
        return region->figures.outer_calls != region->figures.calls;
    };
    if (std::ranges::any_of(shown.regions, is_recursive))
        note("A recursive call adds to the calls; its counts are in the outer call's.");
    if (!rows.empty() && rows.back().kind == RowSubject::Kind::program) note(program_note(report));
    if (report.hidden_regions != 0)
        note(fmt::format("--filter or --top left out {}.", counted_noun(report.hidden_regions, "region")));
    return notes;
}

std::vector<std::string> cold_start_notes(const Report& report, std::span<const RowSubject> rows,
                                          SeriesSummaries& series) {
    std::vector<std::string> notes;
    for (const RowSubject& row : rows) {
        if (row.kind != RowSubject::Kind::region || !report.regions[row.region].figures.entered()) continue;
        std::vector<std::string> phrases;
        for (size_t event = 0; event < report.events.size(); ++event) {
            const ReportedEvent& described = report.events[event];
            const std::optional<SeriesSummary>& summary = series.of(row.region, event);
            if (!summary || !summary->cold || (event != kTimeEvent && described.is_duration())) continue;
            phrases.push_back(fmt::format(
                "{} {}, then usually {}", described.name,
                format_amount(static_cast<double>(summary->cold->first), described.is_duration()),
                format_amount(static_cast<double>(summary->cold->usual), described.is_duration())));
        }
        if (phrases.empty()) continue;
        notes.push_back(fmt::format("{} has a cold first call: {}.{}",
                                    quoted_name(report.regions[row.region]), listed(phrases, "; "),
                                    notes.empty() ? " --skip 1 leaves first calls out." : ""));
    }
    return notes;
}

}  // namespace perfregion
