#include "cli/report/diff/hot_changes.hpp"

#include <cmath>
#include <utility>

#include "common/base/strings.hpp"

namespace perfregion::diff {
namespace {

// So many standard errors, since there are many sites and each could stray.
constexpr double kStandardErrors = 3;

// An edit moves lines, and a checkout moves files, so a line is known by its text where that is at hand.
Site identity_of(Site site) {
    return {site.function, {}, file_name_of(site.file), site.source.empty() ? site.line : 0, site.source};
}

// `scales` turn each side's counts into values.
std::vector<SiteChange> changes_among(const Both<RankedSites>& sides, Both<double> scales, double floor,
                                      bool is_exact) {
    std::map<Site, SiteChange> by_identity;
    for (const size_t side : {0, 1}) {
        std::map<Site, bool> seen;
        for (const auto& [site, count] : sides.at(side)) {
            SiteChange& change = by_identity[identity_of(site)];
            if (!std::exchange(seen[identity_of(site)], true)) change.site = site;
            change.value.at(side) += static_cast<double>(count) * scales.at(side);
        }
    }
    std::vector<SiteChange> changes;
    for (const auto& [identity, change] : by_identity) {
        const double variance = change.value[0] * scales[0] + change.value[1] * scales[1];
        const double noise =
            is_exact ? floor * std::max(scales[0], scales[1]) : kStandardErrors * std::sqrt(variance);
        if (std::abs(change.difference()) > noise) changes.push_back(change);
    }
    std::ranges::stable_sort(changes, std::greater{},
                             [](const SiteChange& change) { return std::abs(change.difference()); });
    return changes;
}

std::optional<HotChange> change_of(const Comparison& comparison, const RegionPair* region,
                                   std::string_view event) {
    Both<const Hot*> sides{};
    Both<double> scales{};
    for (const size_t side : {0, 1}) {
        const Report& report = comparison.reports.at(side);
        const Hot& whole = *find_hot(report.hot, event);
        sides.at(side) =
            region != nullptr ? &part_of(whole, report.regions[region->region.at(side)].hot) : &whole;
        double divisor = whole.is_exact ? 1 : static_cast<double>(report.repeat * report.passes);
        if (region != nullptr && region->per != Per::total) {
            const Figures& figures = comparison.figures_of(*region, side);
            divisor *= static_cast<double>(region->per == Per::op ? figures.ops : figures.calls);
        }
        if (divisor == 0) return std::nullopt;
        scales.at(side) = static_cast<double>(std::max<uint64_t>(whole.period, 1)) / divisor;
    }
    const std::vector<ReportedEvent>& events = comparison.reports[1].events;
    const std::optional<size_t> counted = event_called(events, event);
    const double floor =
        2 * static_cast<double>(simulated_floor(counted ? events[*counted].nature : layout::Nature::other));
    const bool is_exact = sides[1]->is_exact;
    HotChange change{event, sides[1]->is_of_time()};
    for (const size_t side : {0, 1})
        change.total.at(side) = static_cast<double>(sides.at(side)->total()) * scales.at(side);
    change.functions =
        changes_among({functions_of(*sides[0]), functions_of(*sides[1])}, scales, floor, is_exact);
    change.lines = changes_among({lines_of(*sides[0]), lines_of(*sides[1])}, scales, floor, is_exact);
    return change.functions.empty() ? std::nullopt : std::optional(change);
}

}  // namespace

std::vector<HotChange> hot_changes(const Comparison& comparison, const RegionPair* region) {
    std::vector<HotChange> changes;
    for (const Hot& whole : comparison.reports[1].hot) {
        const Hot* before = find_hot(comparison.reports[0].hot, whole.event);
        if (before == nullptr || before->is_exact != whole.is_exact) continue;
        if (auto change = change_of(comparison, region, whole.event)) changes.push_back(std::move(*change));
    }
    return changes;
}

}  // namespace perfregion::diff
