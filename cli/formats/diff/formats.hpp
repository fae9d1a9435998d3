// The formats of a diff.
#pragma once

#include <array>

#include "cli/formats/output.hpp"
#include "cli/report/diff/gates.hpp"

namespace perfregion::diff {

struct Result {
    Comparison comparison;
    std::vector<Judgement> judgements;
};

void write_table(const Result& result, Output& out);
void write_markdown(const Result& result, Output& out);
void write_json(const Result& result, Output& out);
void write_html(const Result& result, Output& out);
// The part of the page that another page can embed.
void write_html_section(const Result& result, Output& out);

struct Format {
    std::string_view name;
    void (*write)(const Result&, Output&);
};

// The first is the default.
inline constexpr std::array kFormats{Format{"table", write_table}, Format{"markdown", write_markdown},
                                     Format{"json", write_json}, Format{"html", write_html}};

}  // namespace perfregion::diff
