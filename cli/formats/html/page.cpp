#include "cli/formats/html/page.hpp"

#include <fmt/format.h>

#include <array>

#include "cli/formats/html/assets.hpp"
#include "cli/formats/text.hpp"

namespace perfregion::html {
namespace {

// The part of page.html that lies between two of its {{slots}}; an empty name is the file's edge.
std::string_view shell_between(std::string_view from, std::string_view to) {
    const std::string_view shell = assets::page_html;
    const size_t start = shell.find(from) + from.size();
    return shell.substr(start, to.empty() ? shell.size() : shell.find(to) - start);
}

}  // namespace

std::string_view class_of(Tone tone) {
    constexpr std::array kClasses{"", "strong", "muted", "warning", "better", "worse"};
    return kClasses.at(static_cast<size_t>(tone));
}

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
    out << shell_between("{{style}}", "{{script}}") << assets::elements_js << assets::rows_js
        << assets::table_js;
    out << shell_between("{{script}}", "{{heading}}") << escaped(title);
    out << shell_between("{{heading}}", "{{subtitle}}") << escaped(subtitle);
    out << shell_between("{{subtitle}}", "{{content}}");
}

void end_page(Output& out) { out << shell_between("{{content}}", ""); }

void write_script(Output& out, std::string_view script) {
    out << "<script>\n\"use strict\";\n" << script << "</script>\n";
}

void write_data(Output& out, std::string_view id, std::string_view json) {
    out << R"(<script type="application/json" id=")" << escaped(id) << "\">";
    // Without a `<`, no text can end the script element.
    for (size_t end = json.find('<'); end != std::string_view::npos; end = json.find('<')) {
        out << json.substr(0, end) << "\\u003c";
        json.remove_prefix(end + 1);
    }
    out << json << "</script>\n";
}

void begin_section(Output& out, std::string_view heading) {
    out << "<section>\n<h2>" << escaped(heading) << "</h2>\n";
}

void end_section(Output& out) { out << "</section>\n"; }

void paragraph(Output& out, std::string_view text, Tone tone) {
    out << "<p class=\"" << class_of(tone) << "\">" << escaped(text) << "</p>\n";
}

void write_sheet(Output& out, const Sheet& sheet, std::string_view id) {
    out << R"(<table class="plain" id=")" << escaped(id) << "\">\n<tr><th>" << escaped(sheet.heading)
        << "</th>";
    for (const Column& column : sheet.columns) out << "<th>" << escaped(column.full_name()) << "</th>";
    out << "</tr>\n";
    for (size_t i = 0; i < sheet.size; ++i) {
        const Row row = sheet.row(i);
        out << "<tr><td>" << escaped(row.label) << "</td>";
        for (const Cell& cell : row.cells)
            out << "<td class=\"" << class_of(cell.tone) << "\">" << escaped(cell.text + cell.mark)
                << "</td>";
        out << "</tr>\n";
    }
    out << "</table>\n";
}

}  // namespace perfregion::html
