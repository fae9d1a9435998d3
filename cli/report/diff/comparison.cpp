#include "cli/report/diff/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "cli/report/diff/changes.hpp"
#include "cli/report/selection.hpp"
#include "common/base/nearest.hpp"
#include "common/settings/settings.hpp"

namespace perfregion::diff {
namespace {

void warn_of_settings(Comparison& comparison) {
    const auto& [before, after] = comparison.reports;
    const auto check = [&](const char* kind, const char* what, const std::optional<std::string>& was,
                           const std::optional<std::string>& is) {
        if (!was || !is || was == is) return;
        comparison.warnings.push_back(
            {kind,
             fmt::format("the {} differs, which alone can move the counts: {}, then {}", what, *was, *is)});
    };
    const auto mode_of = [](const Report& report) {
        return report.mode ? std::optional<std::string>(name_of(*report.mode)) : std::nullopt;
    };
    const bool are_simulated = before.is_simulated() && after.is_simulated();
    check("cpu", "CPU", before.run.cpu, after.run.cpu);
    check("mode", "mode", mode_of(before), mode_of(after));
    check("cache", "simulated cache", before.run.cache, after.run.cache);
    if (before.all_threads != after.all_threads) {
        comparison.warnings.push_back(
            {"all-threads", fmt::format("only {} has --all-threads, which alone can move the counts: give it "
                                        "to both runs or neither",
                                        before.all_threads ? before.source : after.source)});
    }
    if (!are_simulated || before.run.simulator == after.run.simulator) return;
    const Report& older = before.run.simulator < after.run.simulator ? before : after;
    comparison.warnings.push_back(
        {"simulator", fmt::format("{} is from an older simulator, whose counts differ with no change to the "
                                  "program: record that baseline again",
                                  older.source)});
}

void warn_of_events(Comparison& comparison) {
    for (const size_t side : {0, 1}) {
        const Report& report = comparison.reports.at(side);
        std::string alone;
        for (const ReportedEvent& event : report.events) {
            if (std::ranges::count(comparison.reports.at(1 - side).events, event.canonical,
                                   &ReportedEvent::canonical) == 0)
                alone += (alone.empty() ? "" : ", ") + event.canonical;
        }
        if (alone.empty()) continue;
        comparison.warnings.push_back(
            {"events", fmt::format("only {} has {}: give both runs the same -e", report.source, alone)});
    }
}

void warn_of_run(Comparison& comparison, const Report& report) {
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
    if (report.run.ending.is_failure())
        warn("exit", "the program failed, and may not have done all its work");
    if (report.hidden_regions != 0) warn("selection", "it was saved with only some of its regions");
    for (const Warning& warning : report.warnings) warn(warning.kind, warning.message);
}

// Callers are summed, since their addresses change with each build.
Report by_path_or_name(Report report, Grouping grouping) {
    return report.breakdown.grouping == grouping ? std::move(report) : regrouped(std::move(report), grouping);
}

// Which of the regions that were entered pass the filters. Adds those that pass none to `unmatched`.
std::vector<bool> filtered(const std::vector<RegionOf<Both<std::optional<size_t>>>>& regions,
                           const std::vector<std::string>& filters, std::vector<std::string>& unmatched) {
    std::vector<bool> passes(regions.size(), filters.empty());
    const auto pass = [&](const std::string& filter) {
        const auto pass_if = [&](const auto& matches) {
            bool found = false;
            for (size_t i = 0; i < regions.size(); ++i) {
                if ((regions[i].figures[0] || regions[i].figures[1]) && matches(i)) passes[i] = found = true;
            }
            return found;
        };
        const auto as_glob = [&](size_t i) {
            return regions[i].name == filter || matches_glob(regions[i].name, filter) ||
                   matches_glob(text_of(path_of(regions, i)), filter);
        };
        const auto as_part = [&](size_t i) { return regions[i].name.find(filter) != std::string::npos; };
        return pass_if(as_glob) || pass_if(as_part);
    };
    for (const std::string& filter : filters)
        std::ranges::move(apply_filter(filter, pass), std::back_inserter(unmatched));
    return passes;
}

size_t region_named(const Report& report, const std::string& name) {
    std::vector<size_t> found;
    NearestName nearest(name);
    for (const size_t index : report.order) {
        if (!report.regions[index].figures.entered()) continue;
        const std::string text = text_of(path_of(report.regions, index));
        if (text == name) return index;
        if (text.ends_with("/" + name)) found.push_back(index);
        nearest.offer(report.regions[index].name);
    }
    if (found.size() == 1) return found[0];
    if (report.order.empty()) throw std::runtime_error(report.source + " has no regions");
    if (found.empty())
        throw std::runtime_error(fmt::format("{} has no region '{}'{}", report.source, name,
                                             nearest.best().empty()
                                                 ? "; `perfregion report --all` shows its regions"
                                                 : nearest.question().view()));
    throw std::runtime_error(fmt::format(
        "{} has {} regions named '{}': give a path, such as '{}' or '{}'", report.source, found.size(), name,
        text_of(path_of(report.regions, found[0])), text_of(path_of(report.regions, found[1]))));
}

}  // namespace

std::string text_of(const RegionPath& path) {
    std::string text;
    for (const std::string& step : path) text.append(&step == path.data() ? "" : "/").append(step);
    return text;
}

Comparison compare_reports(Both<Report> reports, Per per, const std::vector<std::string>& filters) {
    const Grouping grouping =
        std::max({Grouping::path, reports[0].breakdown.grouping, reports[1].breakdown.grouping});
    Comparison comparison;
    comparison.reports = {by_path_or_name(std::move(reports[0]), grouping),
                          by_path_or_name(std::move(reports[1]), grouping)};
    comparison.per = per;
    comparison.measures = measures_of(comparison.reports);
    warn_of_settings(comparison);
    warn_of_events(comparison);
    for (const Report& report : comparison.reports) warn_of_run(comparison, report);

    // One tree of both sides, whose figures are each side's index of the region.
    std::vector<RegionOf<Both<std::optional<size_t>>>> both;
    std::vector<CallChain> no_chains;
    TreeIndex tree(both, no_chains, grouping);
    Both<std::vector<size_t>> places;
    for (const size_t side : {0, 1}) {
        const Report& report = comparison.reports.at(side);
        places.at(side) = tree.place_all(report.regions, report.chains);
        for (const size_t index : report.order) {
            if (report.regions[index].figures.entered())
                both[places.at(side)[index]].figures.at(side) = index;
        }
    }
    const std::vector<bool> passes = filtered(both, filters, comparison.unmatched_filters);
    for (const std::string& filter : comparison.unmatched_filters)
        comparison.warnings.push_back({"no-match", fmt::format("no region matches '{}'", filter)});

    for (const size_t side : {0, 1}) {
        for (const size_t index : comparison.reports.at(side).order) {
            const size_t place = places.at(side)[index];
            const auto& sides = both[place].figures;
            if (!passes[place] || !sides.at(side)) continue;
            if (!sides.at(1 - side)) {
                (side == 0 ? comparison.removed : comparison.added).push_back(path_of(both, place));
            } else if (side == 1) {
                comparison.regions.push_back(pair_of(comparison, {sides[0].value_or(0), index}));
            }
        }
    }
    return comparison;
}

Comparison compare_regions(Report report, const Both<std::string>& names, Per per) {
    const Grouping grouping = std::max(Grouping::path, report.breakdown.grouping);
    report = by_path_or_name(std::move(report), grouping);
    const Both<size_t> regions{region_named(report, names[0]), region_named(report, names[1])};
    Comparison comparison;
    comparison.reports = {report, report};
    for (const size_t side : {0, 1})
        comparison.reports.at(side).source =
            text_of(path_of(report.regions, regions.at(side))) + " of " + report.source;
    comparison.per = per;
    comparison.measures = measures_of(comparison.reports);
    warn_of_run(comparison, report);
    comparison.regions.push_back(pair_of(comparison, regions));
    return comparison;
}

}  // namespace perfregion::diff
