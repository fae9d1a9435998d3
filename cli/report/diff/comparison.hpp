// Two reports side by side: what every format of a diff is made from.
#pragma once

#include <array>

#include "cli/report/diff/noise.hpp"
#include "cli/report/report.hpp"

namespace perfregion::diff {

// The old side and the new.
template <class Value>
using Both = std::array<Value, 2>;

enum class Per { op, call, total };
inline constexpr std::array<std::string_view, 3> kPerNames{"op", "call", "total"};

enum class Outcome { same, noise, more, less, unknown };
inline constexpr std::array<std::string_view, 5> kOutcomeNames{"same", "noise", "more", "less", "unknown"};

// A figure that regions are compared by. Only events are divided by the calls or the operations.
struct Measure {
    enum class Kind { calls, ops, elapsed, event, metric };

    Kind kind;
    std::string name;
    Both<std::optional<size_t>> index = {};  // among each side's events, or its metrics
    bool is_duration = false;
    bool restates_a_count = false;  // as each event per operation does among the metrics
};

// One measure in one region.
struct Change {
    Both<Status> status{Status::not_counted, Status::not_counted};
    Both<std::optional<double>> value;
    Outcome outcome = Outcome::unknown;
    Margin margin;

    bool moved() const { return outcome == Outcome::more || outcome == Outcome::less; }
    // These need a known outcome.
    double before() const { return value[0].value_or(0); }
    double after() const { return value[1].value_or(0); }
    double difference() const { return outcome == Outcome::same ? 0 : after() - before(); }
};

struct RegionPair {
    Both<size_t> region;          // in each report
    Per per = Per::op;            // per call where a side has no operations
    std::vector<Change> changes;  // one for each measure
};

struct Comparison {
    Both<Report> reports;  // each has a path once
    Per per = Per::op;
    std::vector<Measure> measures;  // in the order of their kinds
    std::vector<RegionPair> regions;
    std::vector<RegionPath> removed, added;
    std::vector<std::string> unmatched_filters;
    std::vector<Warning> warnings;

    const Figures& figures_of(const RegionPair& pair, size_t side) const {
        return reports.at(side).regions[pair.region.at(side)].figures;
    }
    RegionPath path_of(const RegionPair& pair, size_t side) const {
        return perfregion::path_of(reports.at(side).regions, pair.region.at(side));
    }
};

// With `filters`, only the regions whose name or path matches one as a glob. A filter that matches none so is
// tried as a part of a name.
Comparison compare_reports(Both<Report> reports, Per per, const std::vector<std::string>& filters = {});
// Each is named by its path, or by an end of it. Throws std::runtime_error unless that is one region.
Comparison compare_regions(Report report, const Both<std::string>& names, Per per);

std::string text_of(const RegionPath& path);

}  // namespace perfregion::diff
