// The sentences above and below the table.
#pragma once
#include <set>
#include <string_view>

#include "cli/formats/output.hpp"
#include "cli/report/figures.hpp"

namespace perfregion {

std::string label_of(const Profile& profile, const Region& region);

// What follows a figure that is not good.
std::string_view mark_of(Verdict verdict);

// The event by which a region is judged: an exact one where there is one, and otherwise time.
size_t leading_event(const Profile& profile, std::span<const Count> counts);

// How the run was measured, and how it ended: the latter is empty if all went well.
std::string facts_of(const Profile& profile);
std::string ending_of(const Profile& profile);

// What disturbed the figures, for the table and the page: time off the CPU, fences, and core types.
std::vector<std::string> disturbance_notes(const Profile& profile);

void print_heading(const Profile& profile, Output& out);
// `metric_statuses` are those of the metrics that the table shows.
void print_notes(const Profile& profile, const std::set<Status>& metric_statuses, Output& out);
void print_warnings(const Profile& profile, Output& out);

}  // namespace perfregion
