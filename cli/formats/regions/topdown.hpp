// The top-down shares for people: a bar, and what to do next.
#pragma once
#include "cli/formats/sheet.hpp"
#include "cli/report/report.hpp"

namespace perfregion {

bool has_topdown(const Report& report);

// The column of the bars, and its cell for a row. The cell's hint is the row's sentence.
Column topdown_bar_column(int priority);
Cell topdown_bar(const Report& report, const Figures& figures);

// Names the largest share, and the command to run next. Empty where the shares are withheld.
std::string topdown_sentence(const Report& report, const Figures& figures);

// The sentences of these regions, with those that agree made one; and what limits the shares.
std::vector<std::string> topdown_notes(const Report& report, std::span<const Report::Region* const> regions);

}  // namespace perfregion
