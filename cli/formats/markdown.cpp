#include "cli/formats/markdown.hpp"

#include <utility>

#include "cli/formats/text.hpp"

namespace perfregion::markdown {

// It is fenced by more backticks than it holds in a row. Only a table's cell needs, and undoes, the escape of
// a bar.
std::string code_span(std::string_view text, bool in_table) {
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

// Headings and cells hold only our own words and numbers.
void write_sheet(Output& out, const Sheet& sheet, std::string_view inner_heading) {
    if (sheet.size == 0) return;
    out << "| " << sheet.heading << " | " << inner_heading;
    for (const Column& column : sheet.columns) out << " | " << column.full_name();
    out << " |\n| --- | ---";
    for (const Column& column : sheet.columns) out << (column.is_text ? " | ---" : " | ---:");
    out << " |\n";
    std::string outer;
    for (size_t i = 0; i < sheet.size; ++i) {
        const Row row = sheet.row(i);
        if (row.depth == 0) {
            outer = code_span(row.label, true);
            continue;
        }
        out << "| " << std::exchange(outer, "") << " | " << code_span(row.label, true);
        for (const Cell& cell : row.cells) {
            const char* emphasis = cell.tone == Tone::better || cell.tone == Tone::worse ? "**" : "";
            out << " | " << emphasis << cell.text << cell.mark << emphasis;
        }
        out << " |\n";
    }
}

}  // namespace perfregion::markdown
