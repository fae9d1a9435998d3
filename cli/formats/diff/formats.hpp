// The formats of a diff.
#pragma once
#include <array>
#include <string_view>

#include "cli/formats/output.hpp"

namespace perfregion::diff {

struct Comparison;

void write_table(const Comparison& comparison, Output& out);
void write_markdown(const Comparison& comparison, Output& out);
void write_json(const Comparison& comparison, Output& out);
void write_html(const Comparison& comparison, Output& out);

// The part of the page that another page can embed.
void write_html_section(const Comparison& comparison, Output& out);

struct Format {
    std::string_view name;
    void (*write)(const Comparison&, Output&);
};

// The first is the default.
inline constexpr std::array kFormats{Format{"table", write_table}, Format{"markdown", write_markdown},
                                     Format{"json", write_json}, Format{"html", write_html}};

}  // namespace perfregion::diff
