// A diff for a terminal, and for a pull request.
#include "cli/formats/diff/formats.hpp"
#include "cli/formats/diff/sheet.hpp"
#include "cli/formats/grid.hpp"
#include "cli/report/diff/wording.hpp"
#include "cli/report/text/text.hpp"

namespace perfregion::diff {
namespace {

// A code span, since even escaped text can become a link or a mention. It is fenced by more backticks than
// it holds in a row. Only a table's cell needs, and undoes, the escape of a bar.
std::string code_span(std::string_view text, bool in_table = false) {
    std::string code;
    std::string fence = "`";
    for (const char letter : as_printable(text)) {
        if (letter == '|' && in_table) code += '\\';
        code += letter;
        if (code.ends_with(fence)) fence += '`';
    }
    const bool padded = code.empty() || fence.size() > 1 || code.front() == ' ' || code.back() == ' ';
    return fence + (padded ? " " + code + " " : code) + fence;
}

// Figures and statuses need no code span, unless a saved report made one up.
std::string figure_cell(const std::string& text) {
    const bool is_plain =
        text.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyzTPE ,.+-%()±<>") == std::string::npos &&
        text.find("www.") == std::string::npos && text.find('<') == text.find("<0.");
    return is_plain && text.find('<') == text.rfind('<') ? text : code_span(text, true);
}

}  // namespace

void write_table(const Comparison& comparison, Output& out) {
    for (const std::string& line : summary_of(comparison)) print_paragraph(out, "", as_printable(line));
    out << "\n";
    print_paragraph(out, "old  ", as_printable(description_of(comparison.reports[0])));
    print_paragraph(out, "new  ", as_printable(description_of(comparison.reports[1])));

    const std::array groups{ColumnGroup{"", {kFigureHeadings.begin(), kFigureHeadings.end()}},
                            ColumnGroup{"", {"verdict"}, true}};
    print_grid(out, "region", groups, [&](const auto& visit) {
        for (const RegionPair& region : comparison.regions) {
            visit({0, as_printable(label_of(region)).append(", ").append(unit_of(region)), {}});
            for (const SheetRow& row : rows_of(comparison, region)) {
                GridRow line{1, as_printable(row.name), {}};
                for (const std::string& figure : row.figures) line.cells.push_back({as_printable(figure)});
                line.cells.push_back({"", row.verdict});
                visit(line);
            }
        }
    });
    out << "\n";
    for (const std::string& note : notes_on(comparison)) print_paragraph(out, "", as_printable(note));
    for (const Warning& warning : comparison.warnings)
        print_paragraph(out, "warning: ", as_printable(warning.message));
    for (const Judgement& judgement : comparison.judgements)
        print_paragraph(out, "", as_printable(sentence_for(judgement)));
}

void write_markdown(const Comparison& comparison, Output& out) {
    out << "### perfregion diff\n\n";
    for (const std::string& line : summary_of(comparison)) out << "- " << code_span(line) << "\n";
    for (const Judgement& judgement : comparison.judgements) {
        const char* emphasis = judgement.result == GateResult::passed ? "" : "**";
        out << "- " << emphasis << code_span(sentence_for(judgement)) << emphasis << "\n";
    }
    out << "\nOld is " << code_span(description_of(comparison.reports[0])) << ", and new is "
        << code_span(description_of(comparison.reports[1])) << ".\n\n";
    if (!comparison.regions.empty()) {
        out << "| region | figure | old | new | change | noise | verdict |\n"
               "| --- | --- | ---: | ---: | ---: | ---: | --- |\n";
    }
    for (const RegionPair& region : comparison.regions) {
        std::string label = code_span(label_of(region), true).append(" ").append(unit_of(region));
        for (const SheetRow& row : rows_of(comparison, region)) {
            out << "| " << std::exchange(label, "") << " | " << code_span(row.name, true);
            for (const std::string& figure : row.figures) out << " | " << figure_cell(figure);
            const char* emphasis = row.outcome == Outcome::more || row.outcome == Outcome::less ? "**" : "";
            out << " | " << emphasis << row.verdict << emphasis << " |\n";
        }
    }
    out << "\n";
    for (const Warning& warning : comparison.warnings)
        out << "- **Warning:** " << code_span(warning.message) << "\n";
    for (const std::string& note : notes_on(comparison)) out << "- " << code_span(note) << "\n";
}

}  // namespace perfregion::diff
