// What every format shows. This folder makes it, from a profile or from saved JSON, and then selects from it,
// subtracts from it, and compares two.
#pragma once

#include "cli/profile/profile.hpp"
#include "cli/report/figures.hpp"
#include "cli/report/metrics.hpp"

namespace perfregion {

// What regions are ranked by, largest first.
struct SortKey {
    enum class Kind { total, self, calls, ops, elapsed, metric, name };

    Kind kind = Kind::total;
    size_t event = kTimeEvent;  // that says what is costly, whatever the kind
    size_t metric = 0;
    bool allows_for_skipped = false;  // a total is ranked as if every call had been measured
};

struct Report : RunFacts {
    using Region = RegionOf<Figures>;

    std::string source;  // where it came from, for messages
    std::vector<Metric> metrics;
    std::vector<Region> regions;
    std::optional<Figures> program;  // the whole lives of the threads that reached a marker
    // The regions that were entered and their ancestors, depth first.
    std::vector<size_t> order;
    SortKey sort_key;
    bool has_top = false;
    size_t hidden_regions = 0;  // by --filter and --top

    // Empty if it is measured.
    std::string_view reason_for(const Count& count, size_t event) const {
        if (count.reason != nullptr) return count.reason;
        return has_value(count.status) ? std::string_view() : events[event].reason;
    }

    // Of the regions that were entered, their parts, and the program.
    void for_each_figures(const auto& visit) {
        for (Region& region : regions) {
            if (region.figures.entered()) visit(region.figures);
            for (auto& [key, parts] : region.parts) {
                for (Region::Part& part : parts) visit(part.figures);
            }
        }
        if (program) visit(*program);
    }
};

// With the metrics that the run was given.
Report report_of(Profile profile);

// Each replaces an earlier one of its name. One that uses an event which the run lacks gets a warning.
void add_metrics(Report& report, std::span<const MetricDefinition> definitions);

// Sums the regions that the grouping makes one. That is for a saved report: a profile can be summed so at
// once, and then has the figures that cannot be added.
Report regrouped(Report report, Grouping grouping);

// What no region has of the whole program's. Empty if a selection left regions out, as it then does this.
HotByEvent hot_outside_regions(const Report& report);

// The largest part's value over the mean of the parts, less 1: 0 where they are even.
std::optional<double> imbalance_of(std::span<const Report::Region::Part> parts, size_t event);

}  // namespace perfregion
