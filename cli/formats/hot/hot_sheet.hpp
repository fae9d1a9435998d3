// The hottest functions and lines of the costliest regions, for people. Nothing here is escaped.
#pragma once

#include "cli/formats/sheet.hpp"
#include "cli/report/report.hpp"

namespace perfregion {

// The event that --sort names, or else the first. Throws std::runtime_error without --hot.
const Hot& leading_hot(const Report& report);

// "table.c:41"
std::string place_of(const Site& site);

// "812 samples", with a word on how far the shares can be trusted if they are few.
std::string amount_of(const Hot& hot);

// With at most so many rows.
Sheet hot_sheet(const Report& report, size_t most_rows);
std::vector<std::string> hot_notes(const Report& report);

// For a run that reached no marker: the one that hooks its hottest functions. Empty if there is none.
std::string command_to_measure_hot(const Report& report);

}  // namespace perfregion
