#include "cli/formats/diff/hot_wording.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cli/formats/diff/wording.hpp"
#include "cli/formats/hot/hot_sheet.hpp"
#include "cli/formats/numbers.hpp"
#include "cli/formats/text.hpp"
#include "cli/report/diff/hot_changes.hpp"

namespace perfregion::diff {
namespace {

constexpr size_t kMostStories = 5;
constexpr size_t kMostFunctions = 3;
constexpr size_t kWidestSource = 50;
constexpr double kLeastShareOfLargest = 0.1;

// "+120 in lookup, most at table.c:41 `...`; -30 in hash"
std::string sites_of(const HotChange& change) {
    std::vector<std::string> phrases;
    const double least = kLeastShareOfLargest * std::abs(change.functions[0].difference());
    const auto amount = [&](const SiteChange& site) {
        return (site.difference() > 0 ? "+" : "-") +
               format_amount(std::abs(site.difference()), change.is_duration);
    };
    for (const SiteChange& function : change.functions) {
        if (phrases.size() == kMostFunctions || std::abs(function.difference()) < least) break;
        std::string& phrase =
            phrases.emplace_back(fmt::format("{} in {}", amount(function), function.site.function));
        const auto line = std::ranges::find_if(change.lines, [&](const SiteChange& candidate) {
            return candidate.site.function == function.site.function &&
                   (candidate.difference() > 0) == (function.difference() > 0);
        });
        if (line == change.lines.end()) continue;
        phrase += fmt::format(", with {} at {}", amount(*line), place_of(line->site));
        if (!line->site.source.empty())
            phrase += fmt::format(" \"{}\"", shortened(line->site.source, kWidestSource));
    }
    return listed(phrases, "; ");
}

}  // namespace

std::vector<std::string> hot_stories(const Comparison& comparison) {
    std::vector<std::pair<double, std::string>> stories;
    const auto tell = [&](const RegionPair* region) {
        for (const HotChange& change : hot_changes(comparison, region)) {
            // Its part in the whole program says how much it matters.
            const Hot* whole = find_hot(comparison.reports[1].hot, change.event);
            const Hot* own =
                region == nullptr
                    ? whole
                    : find_hot(comparison.reports[1].regions[region->region[1]].hot, change.event);
            const double share = static_cast<double>(own == nullptr ? 1 : own->total()) /
                                 std::max(1.0, static_cast<double>(whole->total()));
            const double size =
                std::abs(change.functions[0].difference()) / std::max(change.total[0], change.total[1]);
            const std::string subject = region == nullptr
                                            ? fmt::format("The whole program's {}", change.event)
                                            : fmt::format("{}'s own {} {}", label_of(comparison, *region),
                                                          change.event, unit_of(comparison, *region));
            stories.emplace_back(size * std::sqrt(share), fmt::format("{}: {}", subject, sites_of(change)));
        }
    };
    for (const RegionPair& region : comparison.regions) tell(&region);
    if (comparison.regions.empty()) tell(nullptr);
    std::ranges::stable_sort(stories, std::greater{}, [](const auto& story) { return story.first; });
    std::vector<std::string> lines;
    for (size_t i = 0; i < std::min(stories.size(), kMostStories); ++i)
        lines.push_back(std::move(stories[i].second));
    return lines;
}

}  // namespace perfregion::diff
