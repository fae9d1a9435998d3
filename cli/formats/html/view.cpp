#include "cli/formats/html/view.hpp"

#include "cli/formats/html/charts.hpp"
#include "cli/formats/html/sheet_data.hpp"
#include "cli/formats/regions/notes.hpp"
#include "cli/formats/text.hpp"

namespace perfregion::html {
namespace {

constexpr std::array kTopics{Topic::counts, Topic::details, Topic::extremes, Topic::metrics, Topic::ranks};

// Threads have a chart instead of rows.
std::vector<RowSubject> rows_of(const Report& report) {
    std::vector<RowSubject> rows = all_rows(report, true);
    std::erase_if(rows, [](const RowSubject& row) {
        return row.kind == RowSubject::Kind::program || row.key != Key::caller;
    });
    return rows;
}

bool is_caller(const Report& report, const RowSubject& row) {
    return row.kind == RowSubject::Kind::part ||
           (report.breakdown.grouping == Grouping::name && report.regions[row.region].parent);
}

// The page sets callers apart by their style.
Sheet without_part_signs(Sheet sheet, std::span<const RowSubject> rows) {
    sheet.row = [rows, row_at = std::move(sheet.row)](size_t index) {
        Row row = row_at(index);
        if (rows[index].kind == RowSubject::Kind::part) row.label.erase(0, row.label.find(' ') + 1);
        return row;
    };
    return sheet;
}

}  // namespace

Json json_view(const Report& report, const std::set<std::string_view>& charted_elsewhere) {
    const std::vector<RowSubject> rows = rows_of(report);
    SeriesSummaries series(report);
    const Sheet sheet = without_part_signs(region_sheet(report, rows, kTopics, &series), rows);
    Json view = json_sheet(sheet);

    // A sheet has its metrics after its counts, and its ranks last.
    const auto columns_of = [&](Topic topic) {
        return region_sheet(report, rows, {&topic, 1}).columns.size();
    };
    const size_t first_of_ranks = sheet.columns.size() - columns_of(Topic::ranks);
    const size_t first_metric = first_of_ranks - columns_of(Topic::metrics);
    std::vector<size_t> used;
    for (size_t i = 0; i < sheet.columns.size(); ++i) {
        Json& column = view["columns"][i];
        if (column.is_null()) continue;
        column["topic"] = i < first_metric ? "counts" : i < first_of_ranks ? "metrics" : "ranks";
        used.push_back(i);
    }
    view["notes"] = json_list(notes_on(report, rows, sheet, used),
                              [](const std::string& note) { return as_printable(note); });

    std::vector<size_t> charted;
    for (const RowSubject& row : rows) {
        const Report::Region& region = report.regions[row.region];
        if (!is_caller(report, row) && region.figures.entered() && !charted_elsewhere.contains(region.name))
            charted.push_back(row.region);
    }
    view["charts"] = json_charts(report, std::move(charted));
    // For each row: null for a caller.
    view["regions"] = json_list(
        rows, [&](const RowSubject& row) { return is_caller(report, row) ? Json() : Json(row.region); });
    return view;
}

}  // namespace perfregion::html
