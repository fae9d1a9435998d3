// Which regions a report shows, and in what order.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/report/report.hpp"

namespace perfregion {

struct Selection {
    std::optional<std::string> sort;
    std::optional<std::string> filter;
    std::optional<uint64_t> top;
    bool costliest_first = false;  // even without `sort` and `top`
};

// The other regions lose their figures, so that every format treats them as never entered: only the names
// of ancestors are left. Throws std::runtime_error for an unknown key.
void select_regions(Report& report, const Selection& selection);

// Throws std::runtime_error if no run with these events and metrics could be sorted by it.
void check_sort_key(const std::string& key, std::span<const ReportedEvent> events,
                    std::span<const MetricDefinition> metrics);

// Larger ones rank first. By name, it is the cost.
double score_of(const SortKey& key, const Figures& figures);

// Gives `pass` the filter; or if that passes no region and is a list, each item. Returns those that passed
// none.
std::vector<std::string> apply_filter(const std::string& filter,
                                      const std::function<bool(const std::string&)>& pass);

bool matches_glob(const std::string& text, const std::string& glob);

}  // namespace perfregion
