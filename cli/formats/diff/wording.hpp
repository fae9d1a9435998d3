// A comparison in words. They hold users' text as it is: each format must escape them.
#pragma once

#include "cli/report/diff/gates.hpp"

namespace perfregion::diff {

std::string label_of(const Comparison& comparison, const RegionPair& region);
std::string_view unit_of(const Comparison& comparison, const RegionPair& region);  // per operation
std::string percent_text(double share);
// Where a side came from, and what it ran.
std::string description_of(const Report& report);

// Elapsed time says something of its own only where a side had several threads.
bool is_telling(const Comparison& comparison, const RegionPair& region, size_t measure);
// The indices of the comparison's regions, those that moved most first.
std::vector<size_t> by_change(const Comparison& comparison);

// Empty if the outcome is known.
std::string why_unknown(const Comparison& comparison, const RegionPair& region, size_t measure);

// What moved most, a region in each line, and the regions that went. There is at least one line.
std::vector<std::string> summary_of(const Comparison& comparison);
std::vector<std::string> reasons_for(const Comparison& comparison, const Judgement& judgement);
std::string sentence_for(const Comparison& comparison, const Judgement& judgement);
// The regions that came, and how to read the figures.
std::vector<std::string> notes_on(const Comparison& comparison);

}  // namespace perfregion::diff
