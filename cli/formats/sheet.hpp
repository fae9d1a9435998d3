// Figures as people read them, in rows and columns. The terminal, the page and Markdown each show a sheet,
// and each escapes its text.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace perfregion {

enum class Tone { plain, strong, faint, caution, better, worse };

struct Cell {
    std::string text;
    std::string mark = {};  // follows the text, and is not aligned with it
    Tone tone = Tone::plain;
    std::optional<double> value = std::nullopt;  // what it sorts by
    std::string hint = {};                       // for where there is a pointer
};

// Where not every column fits, those of the lowest priority go first. A screen never has those of priority 0.
inline constexpr int kWanted = 40;     // from here on, titles are narrowed for it, and a note says if it goes
inline constexpr int kEssential = 50;  // and from here on, so are the labels

struct Column {
    std::string heading;
    std::string group = {};  // a title over the neighbours that share it
    bool is_text = false;
    int priority = kEssential;
    std::string note = {};  // explains it, where it is shown

    bool fills_line = false;  // a last column of code, which a terminal cuts to the room that is left

    std::string full_name() const { return group.empty() ? heading : group + " " + heading; }
};

struct Row {
    std::string label;
    std::vector<Cell> cells = {};  // may stop short
    size_t depth = 0;
};

// Rows are made on demand, so that a large sheet need not be kept.
struct Sheet {
    std::string heading;  // of the labels
    std::vector<Column> columns;
    size_t size = 0;
    std::function<Row(size_t)> row = {};
};

inline Sheet sheet_of(std::string heading, std::vector<Column> columns, std::vector<Row> rows) {
    const size_t size = rows.size();
    return {std::move(heading), std::move(columns), size,
            [rows = std::move(rows)](size_t i) { return rows[i]; }};
}

// Columns that share a title.
inline void add_columns(std::vector<Column>& columns, const std::string& group,
                        const std::vector<std::string>& headings) {
    for (const std::string& heading : headings) columns.push_back({heading, group});
}

}  // namespace perfregion
