// The sentences above and below the table.
#pragma once
#include <string_view>

#include "cli/analysis/figures.hpp"
#include "cli/render/output.hpp"

namespace perfregion {

// What follows a figure that is not good.
std::string_view mark_of(Verdict verdict);

// The event by which a region is judged: an exact one where there is one, and otherwise time.
size_t leading_event(const Profile& profile, std::span<const Count> counts);

void print_heading(const Profile& profile, Output& out);
void print_notes(const Profile& profile, Output& out);
void print_warnings(const Profile& profile, Output& out);

}  // namespace perfregion
