#pragma once
#include <span>

#include "cli/profile/profile.hpp"
#include "cli/report/saved/saved_report.hpp"

namespace perfregion {

// Leaves what came after `earlier`, which has no more calls than the tally. What cannot be subtracted, as the
// extremes and the median, becomes unknown.
void subtract_figures(Tally& tally, const saved::Figures& earlier, std::span<const ReportedEvent> events);

// Drops the calls that `earlier` listed. The region's tally has been subtracted already.
void subtract_series(const Profile& profile, Region& region, const saved::Region& earlier);

void subtract_marker_cost(Profile& profile, const saved::Report& earlier);

}  // namespace perfregion
