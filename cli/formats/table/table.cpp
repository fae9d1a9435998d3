// The report for a terminal: as much as fits a screen, or everything.
#include <fmt/format.h>

#include "cli/formats/formats.hpp"
#include "cli/formats/hot/hot_sheet.hpp"
#include "cli/formats/numbers.hpp"
#include "cli/formats/regions/notes.hpp"
#include "cli/formats/table/screen_rows.hpp"
#include "cli/formats/terminal.hpp"
#include "cli/formats/text.hpp"
#include "cli/profile/saturating.hpp"
#include "cli/profile/whole_process.hpp"

namespace perfregion {
namespace {

constexpr size_t kScreenRows = 40;
constexpr size_t kScreenHotRows = 30;

// How much of each thing is shown.
struct Limits {
    size_t rows = SIZE_MAX;
    size_t of_a_kind = SIZE_MAX;  // warnings, and cold starts
    size_t warnings = SIZE_MAX;
    size_t notes = SIZE_MAX;
    size_t hot_rows = SIZE_MAX;
};

void print_heading(const Report& report, Output& out) {
    const size_t width = out.page().width;
    out << toned(out, Tone::strong, shortened("perfregion: " + as_printable(command_of(report)), width))
        << "\n";
    if (const std::string facts = facts_of(report); !facts.empty())
        out << shortened(as_printable(facts), width) << "\n";
    if (const std::string ending = ending_of(report); !ending.empty()) print_paragraph(out, "", ending);
}

// Where there are too many, a row is of several.
Sheet interval_sheet(const Report& report, size_t most) {
    const std::vector<WholeCount>& whole = report.run.whole;
    const std::vector<Interval>& intervals = report.run.intervals;
    const size_t together = 1 + (intervals.size() - 1) / most;
    Sheet sheet{together == 1 ? "interval ending at" : fmt::format("{} intervals ending at", together), {}};
    for (const WholeCount& count : whole) sheet.columns.push_back({count.event});
    sheet.size = 1 + (intervals.size() - 1) / together;
    sheet.row = [&, together](size_t index) {
        const auto some = std::span(intervals).subspan(
            index * together, std::min(together, intervals.size() - index * together));
        Row row{fmt::format("{:.3f} s", static_cast<double>(some.back().end_nanoseconds) / 1e9)};
        for (size_t i = 0; i < whole.size(); ++i) {
            uint64_t growth = 0;
            for (const Interval& interval : some) add_to(growth, interval.growth[i].value_or(0));
            const bool is_known = std::ranges::all_of(
                some, [&](const Interval& interval) { return interval.growth[i].has_value(); });
            const auto event = event_called(report.events, whole[i].event);
            const auto amount = static_cast<double>(growth);
            row.cells.push_back(
                is_known ? figure_cell(format_amount(amount, event && report.events[*event].is_duration()),
                                       amount, status_in_interval(whole[i], growth), Verdict::good)
                         : Cell{"not counted"});
        }
        return row;
    };
    return sheet;
}

// Names only the columns that a reader would miss.
std::string left_out_note(const Sheet& sheet, const PrintedColumns& printed) {
    std::vector<std::string> names;
    for (const size_t index : printed.left_out) {
        const Column& column = sheet.columns[index];
        const bool group_is_shown = std::ranges::any_of(printed.shown, [&](size_t shown) {
            return !column.group.empty() && sheet.columns[shown].group == column.group;
        });
        if (column.priority < kWanted) continue;
        const std::string name = group_is_shown || column.group.empty() ? column.heading : column.group;
        if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    constexpr size_t kMostNames = 4;
    return names.empty() ? "" : fmt::format("--all adds {}.", listed(names, ", ", kMostNames));
}

void print_warnings(const Report& report, const Limits& limits, Output& out) {
    std::map<std::string_view, size_t> seen;
    size_t printed = 0;
    // Those of the first round are of different kinds.
    std::vector<std::pair<size_t, const Warning*>> rounds;
    for (const Warning& warning : report.warnings) rounds.emplace_back(seen[warning.kind]++, &warning);
    if (limits.warnings < rounds.size())
        std::ranges::stable_sort(rounds, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [round, warning] : rounds) {
        if (round >= limits.of_a_kind || printed == limits.warnings) continue;
        ++printed;
        print_paragraph(out,
                        is_only_a_note(*warning) ? "note: " : "warning: ", as_printable(warning->message),
                        Tone::caution);
    }
    if (printed == rounds.size()) return;
    print_paragraph(out, "warning: ", fmt::format("{} more: --all lists them", rounds.size() - printed),
                    Tone::caution);
}

void print_table(const Report& report, const Limits& limits, SeriesSummaries& series, Output& out) {
    print_heading(report, out);
    std::vector<std::string> notes;
    if (!report.order.empty()) {
        const bool fits_screen = out.page().height.has_value();
        const ScreenRows screen =
            fits_screen ? screen_rows(report, limits.rows) : ScreenRows{all_rows(report, true), ""};
        const std::array<Topic, 4> screen_topics{Topic::counts, Topic::metrics, Topic::ranks, Topic::series};
        const Sheet sheet = region_sheet(
            report, screen.rows, fits_screen ? std::span<const Topic>(screen_topics) : kAllTopics, &series);
        const PrintedColumns printed = fits_screen ? print_one_block(out, sheet) : print_sheet(out, sheet);
        if (!screen.rest.empty()) print_paragraph(out, "", as_printable(screen.rest));
        if (!report.run.intervals.empty())
            (fits_screen ? print_one_block : print_sheet)(out, interval_sheet(report, limits.rows));

        notes = notes_on(report, screen.rows, sheet, printed.shown);
        if (report.has_series) {
            std::vector<std::string> cold = cold_start_notes(report, screen.rows, series);
            cold.resize(std::min(cold.size(), limits.of_a_kind));
            notes.insert(notes.end(), cold.begin(), cold.end());
        }
        if (std::string note = left_out_note(sheet, printed); !note.empty()) notes.push_back(std::move(note));
        if (!fits_screen && report.run.cache)
            notes.push_back(fmt::format("The simulated caches are {}.", *report.run.cache));
    }
    if (!report.hot.empty()) {
        (out.page().height ? print_one_block : print_sheet)(out, hot_sheet(report, limits.hot_rows));
        std::ranges::move(hot_notes(report), std::back_inserter(notes));
    }
    notes.resize(std::min(notes.size(), limits.notes));
    if (!notes.empty() || !report.warnings.empty()) out << "\n";
    for (const std::string& note : notes) print_paragraph(out, "", as_printable(note));
    print_warnings(report, limits, out);
    // On one line, however long, so that it can be copied.
    if (const std::string command = command_to_measure_hot(report); !command.empty())
        out << "\nTo count them exactly, let --auto pick the functions and loops, or:\n  "
            << as_visible(command) << "\n";
}

// Gives up what is least useful. False if nothing is left to give.
bool tighten(Limits& limits, size_t excess_lines) {
    const auto lower = [](size_t& limit, size_t least, size_t step = 1) {
        if (limit <= least) return false;
        limit -= std::min(step, limit - least);
        return true;
    };
    const size_t rows = (excess_lines + 1) / 2;  // a row may take two lines
    return lower(limits.rows, 25, rows) || lower(limits.of_a_kind, 1) || lower(limits.rows, 10, rows) ||
           lower(limits.hot_rows, 12, rows) || lower(limits.warnings, 3) || lower(limits.rows, 3, rows) ||
           lower(limits.hot_rows, 4, rows) || lower(limits.notes, 1) || lower(limits.warnings, 0);
}

}  // namespace

void write_table(const Report& report, Output& out) {
    SeriesSummaries series(report);
    const std::optional<size_t> height = out.page().height;
    if (!height) return print_table(report, {}, series, out);
    Limits limits{report.has_top ? SIZE_MAX : kScreenRows, 3, 12, 12, kScreenHotRows};
    // Whoever asks for a number of rows, or for every thread, expects more than a screen.
    if (report.has_top || report.breakdown.per_thread || report.breakdown.per_process)
        return print_table(report, limits, series, out);
    for (;;) {
        std::string text;
        Output draft([&](std::string_view piece) { text += piece; }, out.page());
        print_table(report, limits, series, draft);
        draft.flush();
        const size_t lines = std::ranges::count(text, '\n');
        if (lines > *height && tighten(limits, lines - *height)) continue;
        out << text;
        return;
    }
}

}  // namespace perfregion
