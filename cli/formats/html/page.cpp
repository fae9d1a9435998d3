#include "cli/formats/html/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/formats/html/assets.hpp"
#include "cli/report/text/text.hpp"

namespace perfregion::html {
namespace {

std::string_view class_of(Tone tone) {
    constexpr std::array kClasses{"", "muted", "better", "worse", "warning"};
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

Table::Table(Output& out, std::span<const Column> columns, std::string_view id) : out_(out) {
    out << "<div class=\"scroll\"><table";
    if (!id.empty()) out << " id=\"" << escaped(id) << "\"";
    out << ">\n<thead><tr>";
    for (const Column& column : columns) {
        numeric_.push_back(column.numeric);
        out << (column.numeric ? "<th>" : "<th class=\"text\">") << escaped(column.title) << "</th>";
    }
    out << "</tr></thead>\n<tbody>\n";
}

void Table::add_row(std::span<const Cell> cells, size_t depth) {
    out_ << fmt::format("<tr data-depth=\"{}\">", depth);
    for (size_t i = 0; i < cells.size(); ++i) {
        const Cell& cell = cells[i];
        const std::string_view alignment = i < numeric_.size() && numeric_[i] ? "" : "text ";
        out_ << "<td";
        if (!alignment.empty() || cell.tone != Tone::plain)
            out_ << " class=\"" << alignment << class_of(cell.tone) << "\"";
        if (cell.key && std::isfinite(*cell.key)) out_ << fmt::format(" data-key=\"{}\"", *cell.key);
        if (!cell.hint.empty()) out_ << " title=\"" << escaped(cell.hint) << "\"";
        if (cell.bar) out_ << fmt::format(" style=\"--bar:{:.1f}%\"", 100 * std::clamp(*cell.bar, 0.0, 1.0));
        out_ << ">" << escaped(cell.text) << "</td>";
    }
    out_ << "</tr>\n";
}

void Table::close() { out_ << "</tbody></table></div>\n"; }

}  // namespace perfregion::html
