// The sentences above and below the sheet of regions. Nothing here is escaped.
#pragma once

#include "cli/formats/regions/region_sheet.hpp"

namespace perfregion {

// With quotes around the words that need them.
std::string command_of(const RunFacts& run);
// How the run was measured, and how it ended: the latter is empty if all went well.
std::string facts_of(const RunFacts& run);
std::string ending_of(const RunFacts& run);

// It tells of the machine, the build or the launch, and of nothing that went wrong.
inline bool is_only_a_note(const Warning& warning) {
    return warning.kind == "no-pmu" || warning.kind == "no-lines" || warning.kind == "marked-threads";
}

std::string quoted_name(const Report::Region& region);

// Only what explains these columns of the sheet, which has these rows.
std::vector<std::string> notes_on(const Report& report, std::span<const RowSubject> rows, const Sheet& sheet,
                                  std::span<const size_t> columns);

// One for each region whose first call cost far more than the later ones.
std::vector<std::string> cold_start_notes(const Report& report, std::span<const RowSubject> rows,
                                          SeriesSummaries& series);

}  // namespace perfregion
