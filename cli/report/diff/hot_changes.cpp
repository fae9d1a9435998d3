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

// The event whose count the samples divide up.
std::optional<size_t> event_behind(const Report& report, std::string_view sampled) {
    const auto own = event_called(report.events, sampled);
    return own && report.events[*own].available ? own
           : sampled.starts_with("cpu-clock") || sampled.starts_with("cycles")
               ? event_called(report.events, "time")
               : std::nullopt;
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

std::optional<HotChange> change_of(const Comparison& comparison, const RegionPair* region, const Hot& whole) {
    HotChange change{whole.event, whole.is_exact ? whole.event : "samples"};

    Both<const Hot*> sides{};
    Both<double> scales{1, 1};
    Both<std::optional<double>> behind;
    std::optional<size_t> event;
    for (const size_t side : {0, 1}) {
        const Report& report = comparison.reports.at(side);
        sides.at(side) =
            &part_of(whole, region != nullptr ? report.regions[region->region.at(side)].hot : report.hot);
        event = event_behind(report, whole.event);
        if (region == nullptr) {
            scales.at(side) = whole.is_exact ? 1 : 1 / static_cast<double>(report.repeat * report.passes);
            continue;
        }
        const Figures& figures = comparison.figures_of(*region, side);
        if (figures.calls == 0) return std::nullopt;
        if (region->per != Per::total)
            scales.at(side) = 1 / static_cast<double>(region->per == Per::op ? figures.ops : figures.calls);
        const uint64_t total = sides.at(side)->total();
        if (event && total != 0 && figures.counts[*event].self)
            behind.at(side) =
                static_cast<double>(figures.counts[*event].self.value_or(0)) / static_cast<double>(total);
    }
    const ReportedEvent* described = event ? &comparison.reports[1].events[*event] : nullptr;
    if (!whole.is_exact && behind[0] && behind[1] && described != nullptr) {
        scales = {scales[0] * *behind[0], scales[1] * *behind[1]};
        change.unit = described->name;
        change.is_duration = described->is_duration();
    }
    const double floor = 2 * static_cast<double>(simulated_floor(
                                 described != nullptr ? described->nature : layout::Nature::other));
    for (const size_t side : {0, 1})
        change.total.at(side) = static_cast<double>(sides.at(side)->total()) * scales.at(side);
    change.functions =
        changes_among({functions_of(*sides[0]), functions_of(*sides[1])}, scales, floor, whole.is_exact);
    change.lines = changes_among({lines_of(*sides[0]), lines_of(*sides[1])}, scales, floor, whole.is_exact);
    return change.functions.empty() ? std::nullopt : std::optional(change);
}

}  // namespace

std::vector<HotChange> hot_changes(const Comparison& comparison, const RegionPair* region) {
    std::vector<HotChange> changes;
    for (const Hot& whole : comparison.reports[1].hot) {
        const Hot* before = find_hot(comparison.reports[0].hot, whole.event);
        if (before == nullptr || before->is_exact != whole.is_exact) continue;
        if (auto change = change_of(comparison, region, whole)) changes.push_back(std::move(*change));
    }
    return changes;
}

}  // namespace perfregion::diff
