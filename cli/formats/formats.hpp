// The formats of a report. This folder spells what report/ has worked out: as a sheet for people, or as data.
#pragma once

#include <array>

#include "cli/formats/output.hpp"
#include "cli/report/report.hpp"

namespace perfregion {

void write_table(const Report& report, Output& out);
void write_json(const Report& report, Output& out);
void write_csv(const Report& report, Output& out);
void write_html(const Report& report, Output& out);
void write_perfetto(const Report& report, Output& out);
void write_folded(const Report& report, Output& out);
void write_callgrind(const Report& report, Output& out);

struct Format {
    std::string_view name;
    void (*write)(const Report&, Output&);
    bool holds_warnings = true;
    bool is_for_people = false;  // it has each path once, and the costliest first
    bool is_page = false;        // it always shows threads, and the run before
};

// The first is the default.
inline constexpr std::array kFormats{Format{"table", write_table, true, true},
                                     Format{"json", write_json},
                                     Format{"csv", write_csv, false},
                                     Format{"html", write_html, true, true, true},
                                     Format{"perfetto", write_perfetto, false},
                                     Format{"folded", write_folded, false},
                                     Format{"callgrind", write_callgrind, false}};

}  // namespace perfregion
