#include "cli/formats/html/sheet_data.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include "cli/formats/html/page.hpp"
#include "cli/formats/text.hpp"

namespace perfregion::html {
namespace {

// A value only sorts and sizes a bar, and all its digits would double the page.
std::optional<double> shortened_value(std::optional<double> value) {
    if (!value || !std::isfinite(*value)) return std::nullopt;
    return std::strtod(fmt::format("{:.{}f}", *value, std::abs(*value) < 1000 ? 6 : 0).c_str(), nullptr);
}

Json json_cell(const Cell& cell) {
    Json fields{as_printable(cell.text), cell.mark, json_number(shortened_value(cell.value)),
                class_of(cell.tone), as_printable(cell.hint)};
    const auto is_blank = [](const Json& field) {
        return field.is_null() || (field.is_string() && field.get_ref<const std::string&>().empty());
    };
    while (fields.size() > 1 && is_blank(fields.back())) fields.erase(fields.size() - 1);
    return fields;
}

}  // namespace

Json json_sheet(const Sheet& sheet) {
    Json rows = Json::array();
    Json cells = Json::array();
    std::unordered_map<std::string, size_t> places;
    std::vector<size_t> widths(sheet.columns.size());
    for (size_t i = 0; i < sheet.size; ++i) {
        const Row row = sheet.row(i);
        Json fields{as_printable(row.label), row.depth};
        for (size_t column = 0; column < row.cells.size(); ++column) {
            const Cell& cell = row.cells[column];
            widths[column] = std::max(widths[column], cell.text.size() + cell.mark.size());
            const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}", cell.text, cell.mark,
                                                cell.value.value_or(NAN), class_of(cell.tone), cell.hint);
            const auto [place, is_new] = places.try_emplace(key, cells.size());
            if (is_new) cells.push_back(json_cell(cell));
            fields.push_back(place->second);
        }
        rows.push_back(std::move(fields));
    }
    Json columns = Json::array();
    for (size_t i = 0; i < widths.size(); ++i) {
        const Column& column = sheet.columns[i];
        columns.push_back(widths[i] == 0 ? Json()
                                         : Json{{"heading", as_printable(column.heading)},
                                                {"group", as_printable(column.group)},
                                                {"isText", column.is_text},
                                                {"note", as_printable(column.note)},
                                                {"width", widths[i]}});
    }
    return {{"heading", sheet.heading},
            {"columns", std::move(columns)},
            {"cells", std::move(cells)},
            {"rows", std::move(rows)}};
}

}  // namespace perfregion::html
