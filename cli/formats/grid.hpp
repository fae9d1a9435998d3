// Lays out labelled rows within a terminal's width. All text is printable already.
#pragma once
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/formats/output.hpp"

namespace perfregion {

enum class Tone { plain, strong, faint, caution };

// The text with its colour, if the page has any.
std::string toned(const Output& out, Tone tone, std::string_view text);

struct Cell {
    std::string text;       // aligned to the right,
    std::string note = {};  // and followed by this, aligned to the left
    Tone tone = Tone::plain;
};

// Columns that stay together under one title. A column that is empty in every row is left out.
struct ColumnGroup {
    std::string title;
    std::vector<std::string> headings;
    bool is_prose = false;  // its cells have only notes. If it is the last group, it ends the first block
};

struct GridRow {
    size_t depth = 0;
    std::string label;
    std::vector<Cell> cells;  // of all groups, in order; may stop short
};

// Calls its argument for each row. It may be run several times, so that rows need not be kept.
using RowSource = std::function<void(const std::function<void(const GridRow&)>&)>;

// Groups that do not fit go into further blocks, each of which repeats the labels.
void print_grid(Output& out, std::string_view label_heading, std::span<const ColumnGroup> groups,
                const RowSource& source_of_rows);

// Wraps the text, with the lines after the first indented by the width of `lead`.
void print_paragraph(Output& out, std::string_view lead, std::string_view text, Tone lead_tone = Tone::plain);

}  // namespace perfregion
