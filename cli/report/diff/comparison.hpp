// Two reports side by side: what every format of a diff is made from.
#pragma once
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "cli/recording/manifest.hpp"
#include "cli/report/diff/noise.hpp"
#include "cli/report/saved/saved_report.hpp"

namespace perfregion::diff {

// The old side and the new.
template <class Value>
using Both = std::array<Value, 2>;

enum class Per { op, call, total };
inline constexpr std::array<std::string_view, 3> kPerNames{"op", "call", "total"};

enum class Outcome { same, noise, more, less, unknown };
inline constexpr std::array<std::string_view, 5> kOutcomeNames{"same", "noise", "more", "less", "unknown"};

struct EventPair {
    Both<saved::Event> sides;
    const std::string& name() const { return sides[1].name; }
    bool is_duration() const;
};

// One event in one region.
struct Change {
    Both<std::string> status;
    Both<std::optional<double>> value;
    Outcome outcome = Outcome::unknown;
    Margin margin;
    std::string why_unknown;

    bool moved() const { return outcome == Outcome::more || outcome == Outcome::less; }
    // These need a known outcome.
    double before() const { return value[0].value_or(0); }
    double after() const { return value[1].value_or(0); }
    double difference() const { return after() - before(); }
};

struct RegionPair {
    Both<saved::Path> path;
    Both<double> calls{}, ops{};
    Per per = Per::op;            // per call where a side has no operations
    std::vector<Change> changes;  // one for each of the comparison's events
    std::map<std::string, Both<std::optional<double>>> metrics;
};

struct Gate {
    std::string event;
    double percent = 0;
};

// In the order of their exit statuses.
enum class GateResult { passed, failed, unjudged };

struct Judgement {
    Gate gate;
    GateResult result = GateResult::passed;
    std::vector<std::string> reasons;
};

struct Comparison {
    Both<saved::Report> reports;  // without their regions
    Per per = Per::op;
    std::vector<EventPair> events;  // that both have
    std::vector<RegionPair> regions;
    std::vector<saved::Path> removed, added;
    std::vector<Warning> warnings;
    std::vector<Judgement> judgements;
};

// With `filters`, only the regions whose name or path matches one of these globs.
Comparison compare_reports(Both<saved::Report> reports, Per per,
                           const std::vector<std::string>& filters = {});

// Each is named by its path, or by an end of it. Throws std::runtime_error unless that is one region.
Comparison compare_regions(saved::Report report, const Both<std::string>& names, Per per);

std::string text_of(const saved::Path& path);

}  // namespace perfregion::diff
