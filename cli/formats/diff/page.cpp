// A diff as a page, or as a section of the report's.
#include "cli/formats/html/page.hpp"

#include "cli/formats/diff/diff_sheet.hpp"
#include "cli/formats/diff/formats.hpp"
#include "cli/formats/diff/wording.hpp"
#include "cli/formats/html/assets.hpp"
#include "cli/formats/html/sheet_data.hpp"

namespace perfregion::diff {

void write_html_section(const Result& result, Output& out) {
    const Comparison& comparison = result.comparison;
    html::begin_section(out, "What changed");
    for (const std::string& line : summary_of(comparison)) html::paragraph(out, line);
    for (const Judgement& judgement : result.judgements)
        html::paragraph(out, sentence_for(comparison, judgement),
                        judgement.result == GateResult::passed ? Tone::better : Tone::worse);
    html::paragraph(out,
                    "Old is " + description_of(comparison.reports[0]) + ", and new is " +
                        description_of(comparison.reports[1]),
                    Tone::faint);
    // These come first, since the table may be very long.
    for (const std::string& note : notes_on(comparison)) html::paragraph(out, note, Tone::faint);
    for (const Warning& warning : comparison.warnings)
        html::paragraph(out, warning.message, warning.kind == "no-pmu" ? Tone::faint : Tone::caution);
    out << "<div id=\"diff\"></div>\n";
    html::write_data(out, "diff-data", html::json_sheet(sheet_of(comparison, by_change(comparison))).dump());
    html::write_script(out, html::assets::diff_js);
    html::end_section(out);
}

void write_html(const Result& result, Output& out) {
    html::begin_page(out, "diff");
    write_html_section(result, out);
    html::end_page(out);
}

}  // namespace perfregion::diff
