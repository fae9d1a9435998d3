// The figures of a comparison as text, for the formats that people read. Nothing is escaped yet.
#pragma once
#include "cli/report/diff/comparison.hpp"

namespace perfregion::diff {

struct SheetRow {
    std::string name;
    Both<std::optional<double>> values;
    std::array<std::string, 4> figures;
    std::string verdict;
    Outcome outcome = Outcome::unknown;
    std::optional<double> growth;  // as a share of the old value
};

inline constexpr std::array<std::string_view, 4> kFigureHeadings{"old", "new", "change", "noise"};

// Its calls, operations, events and metrics.
std::vector<SheetRow> rows_of(const Comparison& comparison, const RegionPair& region);

// Where a side came from, and what it ran.
std::string description_of(const saved::Report& report);

}  // namespace perfregion::diff
