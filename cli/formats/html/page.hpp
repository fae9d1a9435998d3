// The shell of an HTML page that needs no network: its style, its text and its sortable tables.
// Every function here takes plain text, and escapes it.
#pragma once
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/formats/output.hpp"

namespace perfregion::html {

// Safe between tags and in a quoted attribute. Control characters are spelled as in the terminal.
std::string escaped(std::string_view text);

void begin_page(Output& out, std::string_view title, std::string_view subtitle = {});
// `script` is JavaScript of our own, which runs after the shell's.
void end_page(Output& out, std::string_view script = {});

void begin_section(Output& out, std::string_view heading);
void end_section(Output& out);

enum class Tone { plain, muted, better, worse, warning };

void paragraph(Output& out, std::string_view text, Tone tone = Tone::plain);

struct Column {
    std::string title;
    bool numeric = true;
};

struct Cell {
    std::string text;
    std::optional<double> key = std::nullopt;  // what a numeric column sorts by; cells without one go last
    Tone tone = Tone::plain;
    std::string hint = {};                     // shown under the pointer
    std::optional<double> bar = std::nullopt;  // from 0 to 1, drawn behind the text
};

// A click on a heading sorts. Rows come depth first, and stay under their parents, which can be folded.
class Table {
public:
    Table(Output& out, std::span<const Column> columns, std::string_view id = {});
    void add_row(std::span<const Cell> cells, size_t depth = 0);
    void close();

private:
    Output& out_;
    std::vector<bool> numeric_;
};

}  // namespace perfregion::html
