#include "cli/report/diff/comparison.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "cli/report/text/text.hpp"
#include "common/base/nearest.hpp"

namespace perfregion::diff {
namespace {

// Each path once, in the report's order. Callers are summed, since their addresses change with each build.
struct PathSums {
    explicit PathSums(std::vector<saved::Region> regions) {
        for (saved::Region& region : regions) {
            const auto [entry, is_new] = figures.try_emplace(region.path);
            if (is_new) order.push_back(std::move(region.path));
            saved::add_figures(entry->second, region.figures);
        }
    }
    std::vector<saved::Path> order;
    std::map<saved::Path, saved::Figures> figures;
};

void pair_events(Comparison& comparison) {
    for (const size_t side : {0, 1}) {
        const saved::Report& report = comparison.reports.at(side);
        const std::vector<saved::Event>& others = comparison.reports.at(1 - side).events;
        std::string alone;
        for (const saved::Event& event : report.events) {
            const auto other = std::ranges::find(others, event.canonical, &saved::Event::canonical);
            if (other == others.end()) {
                alone += (alone.empty() ? "" : ", ") + event.canonical;
            } else if (side == 1) {
                comparison.events.push_back({{*other, event}});
            }
        }
        if (alone.empty()) continue;
        comparison.warnings.push_back(
            {"events", fmt::format("only {} has {}: give both runs the same -e", report.source, alone)});
    }
}

void warn_of_settings(Comparison& comparison) {
    const auto& [before, after] = comparison.reports;
    const auto check = [&](const char* kind, const char* what, const std::string& was,
                           const std::string& is) {
        if (was.empty() || is.empty() || was == is) return;
        comparison.warnings.push_back(
            {kind,
             fmt::format("the {} differs, which alone can move the counts: {}, then {}", what, was, is)});
    };
    check("cpu", "CPU", before.cpu, after.cpu);
    check("mode", "mode", before.mode, after.mode);
    check("cache", "simulated cache", before.cache, after.cache);
}

void warn_of_run(Comparison& comparison, const saved::Report& report) {
    const auto warn = [&](const std::string& kind, const std::string& message) {
        const std::string of_old = comparison.reports[0].source + ": " + message;
        const auto same = std::ranges::find(comparison.warnings, of_old, &Warning::message);
        if (&report != &comparison.reports[0] && same != comparison.warnings.end()) {
            same->message = "both runs: " + message;
        } else {
            comparison.warnings.push_back({kind, report.source + ": " + message});
        }
    };
    if (report.running) warn("running", "the program was still running");
    if (report.failed) warn("exit", "the program failed, and may not have done all its work");
    if (report.is_selection) warn("selection", "it was saved with only some of its regions");
    for (const auto& [kind, message] : report.warnings) warn(kind, message);
}

Estimate estimate_of(const saved::Count& count, double divisor) {
    Estimate estimate{count.value.value_or(0) / divisor, count.uncertainty / divisor, count.runs};
    for (double& run : estimate.runs) run /= divisor;
    return estimate;
}

Change change_in(const Comparison& comparison, const EventPair& event, Both<const saved::Figures*> sides,
                 Per per) {
    Change change;
    Both<Estimate> estimates;
    for (const size_t side : {0, 1}) {
        const saved::Figures& figures = *sides.at(side);
        const saved::Event& own = event.sides.at(side);
        const auto found = figures.counts.find(own.name);
        const saved::Count count = found == figures.counts.end() ? saved::Count{} : found->second;
        change.status.at(side) = count.status;
        const std::string& source = comparison.reports.at(side).source;
        if (figures.calls == 0) {
            change.why_unknown = "no call finished in " + source;
        } else if (!count.is_complete()) {
            const char* how = count.status == "partial" ? "counted in only some calls" : "not counted";
            change.why_unknown =
                fmt::format("{} in {}{}", how, source, own.reason.empty() ? "" : " (" + own.reason + ")");
        } else {
            estimates.at(side) = estimate_of(count, per == Per::op     ? figures.ops
                                                    : per == Per::call ? figures.calls
                                                                       : 1);
            change.value.at(side) = estimates.at(side).value;
        }
    }
    if (!change.why_unknown.empty()) return change;
    if ((change.status[0] == "simulated") != (change.status[1] == "simulated")) {
        change.why_unknown = "simulated on one side only";
        return change;
    }
    change.margin = margin_between(estimates[0], estimates[1]);
    const double size = std::abs(change.difference());
    constexpr double kRounding = 1e-14;
    change.outcome = size <= change.before() * kRounding ? Outcome::same
                     : size <= change.margin.width       ? Outcome::noise
                     : change.difference() > 0           ? Outcome::more
                                                         : Outcome::less;
    return change;
}

// A report has each event per operation among its metrics, which the event's own row shows better.
bool restates_a_count(const std::string& key, const saved::Figures& figures) {
    constexpr std::string_view kSuffix = "_per_op";
    return key.ends_with(kSuffix) && figures.counts.contains(key.substr(0, key.size() - kSuffix.size()));
}

void add_pair(Comparison& comparison, Both<saved::Path> paths, Both<const saved::Figures*> sides) {
    RegionPair pair;
    pair.path = std::move(paths);
    pair.per = comparison.per;
    for (const size_t side : {0, 1}) {
        const saved::Figures& figures = *sides.at(side);
        pair.calls.at(side) = figures.calls;
        pair.ops.at(side) = figures.ops;
        if (pair.per == Per::op && figures.ops == 0) pair.per = Per::call;
        for (const auto& [key, value] : figures.metrics) {
            if (!restates_a_count(key, figures)) pair.metrics[key].at(side) = value;
        }
    }
    for (const EventPair& event : comparison.events)
        pair.changes.push_back(change_in(comparison, event, sides, pair.per));
    comparison.regions.push_back(std::move(pair));
}

bool passes_filters(const saved::Path& path, const std::vector<std::string>& filters) {
    return filters.empty() || std::ranges::any_of(filters, [&](const std::string& filter) {
               return filter == path.back() || fnmatch(filter.c_str(), path.back().c_str(), 0) == 0 ||
                      fnmatch(filter.c_str(), text_of(path).c_str(), 0) == 0;
           });
}

const saved::Path& path_named(const PathSums& sums, const std::string& name, const std::string& source) {
    std::vector<const saved::Path*> found;
    NearestName nearest(name);
    for (const saved::Path& path : sums.order) {
        const std::string text = text_of(path);
        if (text == name) return path;
        if (text.ends_with("/" + name)) found.push_back(&path);
        nearest.offer(path.back());
    }
    if (found.size() == 1) return *found[0];
    if (sums.order.empty()) throw std::runtime_error(source + " has no regions");
    throw std::runtime_error(
        found.empty() ? fmt::format("{} has no region '{}': did you mean '{}'?", source, name, nearest.best())
                      : fmt::format("{} has {} regions named '{}': give a path, such as '{}' or '{}'", source,
                                    found.size(), name, text_of(*found[0]), text_of(*found[1])));
}

}  // namespace

bool EventPair::is_duration() const {
    const std::string base = sides[1].canonical.substr(0, sides[1].canonical.find(':'));
    return base == "time" || base == "task-clock" || base == "cpu-clock";
}

std::string text_of(const saved::Path& path) {
    std::string text;
    for (const std::string& step : path) text.append(&step == path.data() ? "" : "/").append(step);
    return text;
}

Comparison compare_reports(Both<saved::Report> reports, Per per, const std::vector<std::string>& filters) {
    const PathSums before(std::move(reports[0].regions));
    const PathSums after(std::move(reports[1].regions));
    Comparison comparison;
    comparison.reports = std::move(reports);
    comparison.per = per;
    warn_of_settings(comparison);
    pair_events(comparison);
    for (const saved::Report& report : comparison.reports) warn_of_run(comparison, report);
    for (const saved::Path& path : after.order) {
        if (!passes_filters(path, filters)) continue;
        if (before.figures.contains(path)) {
            add_pair(comparison, {path, path}, {&before.figures.at(path), &after.figures.at(path)});
        } else {
            comparison.added.push_back(path);
        }
    }
    for (const saved::Path& path : before.order) {
        if (passes_filters(path, filters) && !after.figures.contains(path))
            comparison.removed.push_back(path);
    }
    return comparison;
}

Comparison compare_regions(saved::Report report, const Both<std::string>& names, Per per) {
    const PathSums sums(std::move(report.regions));
    const saved::Path& first = path_named(sums, as_utf8(names[0]), report.source);
    const saved::Path& second = path_named(sums, as_utf8(names[1]), report.source);
    Comparison comparison;
    comparison.reports = {report, report};
    comparison.reports[0].source = text_of(first) + " of " + report.source;
    comparison.reports[1].source = text_of(second) + " of " + report.source;
    comparison.per = per;
    pair_events(comparison);
    warn_of_run(comparison, report);
    add_pair(comparison, {first, second}, {&sums.figures.at(first), &sums.figures.at(second)});
    return comparison;
}

}  // namespace perfregion::diff
