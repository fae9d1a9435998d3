// A comparison in words. They hold users' text as it is: each format must escape them.
#pragma once
#include "cli/report/diff/comparison.hpp"

namespace perfregion::diff {

std::string label_of(const RegionPair& region);
std::string_view unit_of(const RegionPair& region);  // per operation

std::string percent_text(double share);

// Such as "10 times the LLC-misses". The outcome is known.
std::string phrase_for(const EventPair& event, const Change& change);

// What moved most, a region in each line. There is at least one.
std::vector<std::string> summary_of(const Comparison& comparison);

std::string sentence_for(const Judgement& judgement);

// The regions that came or went, and how to read the figures.
std::vector<std::string> notes_on(const Comparison& comparison);

}  // namespace perfregion::diff
