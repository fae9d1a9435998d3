// A diff as a page, or as a section of one.
#include "cli/formats/diff/formats.hpp"
#include "cli/formats/diff/sheet.hpp"
#include "cli/formats/html/page.hpp"
#include "cli/report/diff/wording.hpp"

namespace perfregion::diff {
namespace {

using html::Tone;

void add_html_rows(const Comparison& comparison, const RegionPair& region, html::Table& table) {
    const std::vector<SheetRow> rows = rows_of(comparison, region);
    // The region sorts by the event that grew most.
    std::vector<html::Cell> heading(kFigureHeadings.size() + 2);
    heading.front().text = label_of(region).append(", ").append(unit_of(region));
    for (const SheetRow& row : rows) {
        if (row.outcome == Outcome::more || row.outcome == Outcome::less)
            heading[3].key = std::max(heading[3].key, row.growth);
    }
    table.add_row(heading);
    for (const SheetRow& row : rows) {
        const Tone tone = row.outcome == Outcome::more   ? Tone::worse
                          : row.outcome == Outcome::less ? Tone::better
                                                         : Tone::muted;
        const std::vector<html::Cell> cells{{row.name},
                                            {row.figures[0], row.values[0]},
                                            {row.figures[1], row.values[1]},
                                            {row.figures[2], row.growth, tone},
                                            {row.figures[3], std::nullopt, Tone::muted},
                                            {row.verdict, std::nullopt, tone}};
        table.add_row(cells, 1);
    }
}

}  // namespace

void write_html_section(const Comparison& comparison, Output& out) {
    html::begin_section(out, "What changed");
    for (const std::string& line : summary_of(comparison)) html::paragraph(out, line);
    for (const Judgement& judgement : comparison.judgements)
        html::paragraph(out, sentence_for(judgement),
                        judgement.result == GateResult::passed ? Tone::better : Tone::worse);
    html::paragraph(out,
                    "Old is " + description_of(comparison.reports[0]) + ", and new is " +
                        description_of(comparison.reports[1]),
                    Tone::muted);

    std::vector<html::Column> columns{{"region", false}};
    for (const std::string_view heading : kFigureHeadings) columns.push_back({std::string(heading)});
    columns.push_back({"verdict", false});
    html::Table table(out, columns, "diff");
    for (const RegionPair& region : comparison.regions) add_html_rows(comparison, region, table);
    table.close();

    for (const std::string& note : notes_on(comparison)) html::paragraph(out, note, Tone::muted);
    for (const Warning& warning : comparison.warnings) html::paragraph(out, warning.message, Tone::warning);
    html::end_section(out);
}

void write_html(const Comparison& comparison, Output& out) {
    html::begin_page(out, "perfregion diff");
    write_html_section(comparison, out);
    html::end_page(out);
}

}  // namespace perfregion::diff
