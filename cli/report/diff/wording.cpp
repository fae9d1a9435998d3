#include "cli/report/diff/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cli/report/text/numbers.hpp"

namespace perfregion::diff {
namespace {

constexpr size_t kLeadingRegions = 5;
constexpr size_t kLeadingEvents = 3;
constexpr size_t kListedItems = 20;

std::string listed(const std::vector<std::string>& items, std::string_view separator, size_t most) {
    std::string text;
    for (size_t i = 0; i < std::min(most, items.size()); ++i)
        text.append(i == 0 ? "" : separator).append(items[i]);
    return items.size() > most ? fmt::format("{}{}and {} more", text, separator, items.size() - most) : text;
}

// The part of a change that is beyond noise, from 0 to 1. Doubling weighs as much as halving.
double weight_of(const Change& change) {
    if (!change.moved()) return 0;
    const double weight =
        (std::abs(change.difference()) - change.margin.width) / std::max(change.before(), change.after());
    return weight > 0 ? weight : 0;
}

// The indices of the heaviest items that weigh anything.
std::vector<size_t> heaviest(const auto& items, const auto& weigh) {
    std::vector<std::pair<double, size_t>> weights;
    for (size_t i = 0; i < items.size(); ++i) {
        if (const double weight = weigh(items[i]); weight > 0) weights.emplace_back(-weight, i);
    }
    std::ranges::sort(weights);
    std::vector<size_t> order;
    order.reserve(weights.size());
    for (const auto& entry : weights) order.push_back(entry.second);
    return order;
}

std::string story_of(const Comparison& comparison, const RegionPair& region) {
    std::vector<std::string> phrases;
    // That the work is the same is what makes the rest telling.
    for (size_t i = 0; i < region.changes.size(); ++i) {
        const Change& change = region.changes[i];
        if (comparison.events[i].sides[1].canonical.starts_with("instructions") && !change.moved() &&
            change.outcome != Outcome::unknown)
            phrases.push_back(phrase_for(comparison.events[i], change));
    }
    std::vector<size_t> moved = heaviest(region.changes, weight_of);
    moved.resize(std::min(moved.size(), kLeadingEvents));
    for (const size_t i : moved) phrases.push_back(phrase_for(comparison.events[i], region.changes[i]));
    return fmt::format("{}: {} {}", label_of(region), listed(phrases, ", ", SIZE_MAX), unit_of(region));
}

void note_paths(std::vector<std::string>& notes, const std::string& source,
                const std::vector<saved::Path>& paths, std::string_view lead) {
    std::vector<std::string> names;
    names.reserve(paths.size());
    for (const saved::Path& path : paths) names.push_back(text_of(path));
    if (!names.empty())
        notes.push_back(fmt::format("{}, only in {}: {}", lead, source, listed(names, ", ", kListedItems)));
}

}  // namespace

std::string label_of(const RegionPair& region) {
    const auto& [before, after] = region.path;
    return before == after ? text_of(after) : text_of(after) + " against " + text_of(before);
}

std::string_view unit_of(const RegionPair& region) {
    if (region.per == Per::total) return "in total";
    return region.per == Per::call || region.calls == region.ops ? "per call" : "per operation";
}

std::string percent_text(double share) {
    if (share > 0 && share < 0.00005) return "<0.01%";
    if (share >= 0.9995 && share < 1) return ">99.9%";
    if (share >= 1 || share == 0) return format_mean(std::round(100 * share)) + "%";
    return fmt::format("{:.{}f}%", 100 * share, share < 0.01 ? 2 : 1);
}

std::string phrase_for(const EventPair& event, const Change& change) {
    const std::string& name = event.name();
    if (change.outcome == Outcome::same) return "same " + name;
    if (change.outcome == Outcome::noise) return "same " + name + " within noise";
    const auto figure = event.is_duration() ? format_duration : format_mean;
    if (change.before() == 0) return fmt::format("{} from 0 to {}", name, figure(change.after()));
    if (change.after() == 0) return fmt::format("{} from {} to 0", name, figure(change.before()));
    const double ratio = change.after() / change.before();
    if (ratio >= 2) {
        const std::string times = ratio < 100 ? fmt::format("{:.3g}", ratio) : format_mean(ratio);
        return fmt::format("{} times the {}", times, name);
    }
    const char* way = ratio > 1 ? "more" : event.is_duration() ? "less" : "fewer";
    return fmt::format("{} {} {}", percent_text(std::abs(ratio - 1)), way, name);
}

std::vector<std::string> summary_of(const Comparison& comparison) {
    if (comparison.regions.empty()) return {"No region is common to both sides."};
    bool compared = false;
    const std::vector<size_t> moved = heaviest(comparison.regions, [&](const RegionPair& region) {
        double weight = 0;
        for (const Change& change : region.changes) {
            weight = std::max(weight, weight_of(change));
            compared = compared || change.outcome != Outcome::unknown;
        }
        return weight;
    });
    if (!compared) return {"No event can be compared."};
    if (moved.empty()) return {"Nothing that was compared changed beyond noise."};
    std::vector<std::string> lines;
    for (size_t i = 0; i < std::min(moved.size(), kLeadingRegions); ++i)
        lines.push_back(story_of(comparison, comparison.regions[moved[i]]));
    if (moved.size() > kLeadingRegions)
        lines.push_back(fmt::format("Smaller changes in {} more.", moved.size() - kLeadingRegions));
    return lines;
}

std::string sentence_for(const Judgement& judgement) {
    constexpr std::array kResults{"passed", "failed: ", "cannot be judged: "};
    return fmt::format("Gate {}={}% {}{}", judgement.gate.event, judgement.gate.percent,
                       kResults.at(static_cast<size_t>(judgement.result)),
                       listed(judgement.reasons, "; ", kLeadingRegions));
}

std::vector<std::string> notes_on(const Comparison& comparison) {
    std::vector<std::string> notes;
    note_paths(notes, comparison.reports[0].source, comparison.removed, "Gone");
    note_paths(notes, comparison.reports[1].source, comparison.added, "New");
    std::set<std::string> unknown;
    std::set<std::string_view> bases;
    for (const RegionPair& region : comparison.regions) {
        for (size_t i = 0; i < region.changes.size(); ++i) {
            const Change& change = region.changes[i];
            bases.insert(change.margin.basis);
            if (change.outcome == Outcome::unknown)
                unknown.insert(
                    fmt::format("Not compared: {}, {}.", comparison.events[i].name(), change.why_unknown));
        }
    }
    notes.insert(notes.end(), unknown.begin(), unknown.end());
    if (bases.contains("welch")) notes.emplace_back("Noise is the 95% confidence interval over the repeats.");
    if (bases.contains("spread"))
        notes.emplace_back("Where only one side has repeats, noise is the range of 95% of such runs.");
    if (bases.contains("uncertainty")) {
        notes.emplace_back(
            "Without repeats, noise is only the counts' own uncertainty. Time, cycles and misses also vary "
            "from run to run: record both sides with --repeat 5 to allow for that.");
    }
    return notes;
}

}  // namespace perfregion::diff
