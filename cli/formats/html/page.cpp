#include "cli/formats/html/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/formats/html/assets.hpp"
#include "cli/formats/text.hpp"

namespace perfregion::html {
namespace {

std::string_view class_of(Tone tone) {
    constexpr std::array kClasses{"", "strong", "muted", "warning", "better", "worse"};
    return kClasses.at(static_cast<size_t>(tone));
}

// The part of page.html that lies between two of its {{slots}}; an empty name is the file's edge.
std::string_view shell_between(std::string_view from, std::string_view to) {
    const std::string_view shell = assets::page_html;
    const size_t start = shell.find(from) + from.size();
    return shell.substr(start, to.empty() ? shell.size() : shell.find(to) - start);
}

}  // namespace

std::string escaped(std::string_view text) {
    std::string out;
    for (const char byte : as_printable(text)) {
        if (std::string_view("<>&\"'").find(byte) == std::string_view::npos) {
            out += byte;
        } else {
            out += fmt::format("&#{};", static_cast<int>(byte));
        }
    }
    return out;
}

void begin_page(Output& out, std::string_view title, std::string_view subtitle) {
    out << shell_between("", "{{title}}") << escaped(title);
    out << shell_between("{{title}}", "{{style}}") << assets::page_css;
    out << shell_between("{{style}}", "{{heading}}") << escaped(title);
    out << shell_between("{{heading}}", "{{subtitle}}") << escaped(subtitle);
    out << shell_between("{{subtitle}}", "{{content}}");
}

void end_page(Output& out, std::string_view script) {
    out << shell_between("{{content}}", "{{script}}") << assets::tables_js << script;
    out << shell_between("{{script}}", "");
}

void begin_section(Output& out, std::string_view heading) {
    out << "<section>\n<h2>" << escaped(heading) << "</h2>\n";
}

void end_section(Output& out) { out << "</section>\n"; }

void paragraph(Output& out, std::string_view text, Tone tone) {
    out << "<p class=\"" << class_of(tone) << "\">" << escaped(text) << "</p>\n";
}

std::vector<size_t> write_sheet(Output& out, const Sheet& sheet, std::string_view id) {
    std::vector<bool> is_used(sheet.columns.size());
    for (size_t i = 0; i < sheet.size; ++i) {
        const Row row = sheet.row(i);
        for (size_t column = 0; column < row.cells.size(); ++column)
            is_used[column] = is_used[column] || !row.cells[column].text.empty();
    }
    std::vector<size_t> used;
    for (size_t column = 0; column < is_used.size(); ++column) {
        if (is_used[column]) used.push_back(column);
    }
    out << "<div class=\"scroll\"><table id=\"" << escaped(id) << "\">\n<thead><tr>";
    out << "<th class=\"text\">" << escaped(sheet.heading) << "</th>";
    for (const size_t column : used) {
        out << (sheet.columns[column].is_text ? "<th class=\"text\">" : "<th>")
            << escaped(sheet.columns[column].full_name()) << "</th>";
    }
    out << "</tr></thead>\n<tbody>\n";
    for (size_t i = 0; i < sheet.size; ++i) {
        Row row = sheet.row(i);
        row.cells.resize(is_used.size());
        out << fmt::format(R"(<tr data-depth="{}"><td class="text">{}</td>)", row.depth, escaped(row.label));
        for (const size_t column : used) {
            const Cell& cell = row.cells[column];
            const std::string_view alignment = sheet.columns[column].is_text ? "text " : "";
            out << "<td";
            if (!alignment.empty() || cell.tone != Tone::plain)
                out << " class=\"" << alignment << class_of(cell.tone) << "\"";
            if (cell.value && std::isfinite(*cell.value)) out << fmt::format(" data-key=\"{}\"", *cell.value);
            if (!cell.hint.empty()) out << " title=\"" << escaped(cell.hint) << "\"";
            out << ">" << escaped(cell.text + cell.mark) << "</td>";
        }
        out << "</tr>\n";
    }
    out << "</tbody></table></div>\n";
    return used;
}

}  // namespace perfregion::html
