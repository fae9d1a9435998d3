#include "cli/formats/table_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/formats/chain_text.hpp"
#include "cli/formats/grid.hpp"
#include "cli/formats/table_notes.hpp"
#include "cli/report/series/summary.hpp"
#include "cli/report/text/numbers.hpp"
#include "cli/report/text/text.hpp"

namespace perfregion {
namespace {

constexpr size_t kSparkWidth = 16;
constexpr size_t kColdNotesMost = 5;

// From 0, so that noise stays flat. A cold start is cut off, or it would flatten all the rest.
std::string sparkline_of(const SeriesSummary& summary) {
    constexpr const char* kBars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    if (summary.points.size() < 2) return {};
    const auto scaled = std::span(summary.points).subspan(summary.cold ? 1 : 0);
    const double headroom = summary.cold ? 2 : 1;
    const double top = headroom * std::ranges::max(scaled, {}, &SeriesPoint::mean).mean;
    std::string line;
    for (const SeriesPoint& point : summary.points) {
        const double height = point.mean == 0 ? 0 : point.mean >= top ? 1 : point.mean / top;
        line += kBars[std::lround(height * (std::size(kBars) - 1))];
    }
    return line;
}

std::string amount_of(const ReportedEvent& event, uint64_t value) {
    return event.nature == layout::Nature::duration ? format_duration(static_cast<double>(value))
                                                    : format_count(value);
}

std::string cold_text(const ReportedEvent& event, const ColdStart& cold) {
    return fmt::format("{} {}, then usually {}", as_printable(event.name), amount_of(event, cold.first),
                       amount_of(event, cold.usual));
}

}  // namespace

void print_series(const Profile& profile, Output& out) {
    std::vector<ColumnGroup> groups;
    for (const ReportedEvent& event : profile.events)
        groups.push_back({as_printable(event.name), {"median", "p99", "first to last"}});

    // Kept, since a summary reads every call.
    std::vector<GridRow> rows;
    std::vector<std::string> cold_notes;
    std::vector<bool> occurs(profile.events.size());
    for (const size_t index : profile.tree_order) {
        const Region& region = profile.regions[index];
        GridRow row{region.depth, label_of(profile, region), {}};
        if (region.chain) row.label += " " + as_printable(text_of(profile.chains[*region.chain], false));
        std::string cold;
        for (size_t event = 0; event < profile.events.size() && !region.series.empty(); ++event) {
            const ReportedEvent& described = profile.events[event];
            row.cells.resize(3 * event);
            if (!described.available) continue;
            auto summary = summarize_series(region, event, kSparkWidth);
            if (!summary) continue;
            occurs[event] =
                occurs[event] || std::ranges::max(summary->points, {}, &SeriesPoint::max).max != 0;
            // What is less than the markers' own cost may be theirs.
            if (summary->cold &&
                summary->cold->first <= summary->cold->usual + described.overhead.value_or(0))
                summary->cold.reset();
            row.cells.push_back({amount_of(described, summary->median)});
            row.cells.push_back({amount_of(described, summary->p99)});
            row.cells.push_back({sparkline_of(*summary)});
            if (summary->cold) cold += (cold.empty() ? "" : "; ") + cold_text(described, *summary->cold);
        }
        if (!cold.empty())
            cold_notes.push_back(fmt::format("\"{}\" has a cold first call: {}.", row.label, cold));
        rows.push_back(std::move(row));
    }
    if (std::ranges::count(occurs, true) == 0) return;
    // An event that is 0 in every call gets no columns.
    for (GridRow& row : rows) {
        for (size_t cell = 0; cell < row.cells.size(); ++cell) {
            if (!occurs[cell / 3]) row.cells[cell] = {};
        }
    }
    const bool several_runs = profile.repeat > 1 || profile.passes > 1;
    print_grid(out, several_runs ? "each call of run 1" : "each call", groups, [&](const auto& emit) {
        for (const GridRow& row : rows) emit(row);
    });

    if (cold_notes.empty()) return;
    out << "\n";
    const size_t shown = std::min(cold_notes.size(), kColdNotesMost);
    for (const std::string& note : std::span(cold_notes).first(shown)) print_paragraph(out, "", note);
    if (shown < cold_notes.size())
        print_paragraph(out, "", fmt::format("So have {} more.", cold_notes.size() - shown));
    print_paragraph(out, "", "--skip 1 leaves first calls out.");
}

}  // namespace perfregion
