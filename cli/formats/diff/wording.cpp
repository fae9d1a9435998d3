#include "cli/formats/diff/wording.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <set>

#include "cli/formats/diff/hot_wording.hpp"
#include "cli/formats/numbers.hpp"

namespace perfregion::diff {
namespace {

using Kind = Measure::Kind;

constexpr size_t kLeadingRegions = 5;
constexpr size_t kLeadingEvents = 3;
constexpr size_t kListedPaths = 20;

// The part of a change that is beyond noise, from 0 to 1. Doubling weighs as much as halving. Operations and
// metrics weigh nothing, since the events tell of them.
double weight_of(const Comparison& comparison, const RegionPair& region, size_t measure) {
    const Change& change = region.changes[measure];
    const Kind kind = comparison.measures[measure].kind;
    if (!change.moved() || kind == Kind::ops || kind == Kind::metric ||
        !is_telling(comparison, region, measure))
        return 0;
    return (std::abs(change.difference()) - change.margin.width) / std::max(change.before(), change.after());
}

double weight_of(const Comparison& comparison, const RegionPair& region) {
    double weight = 0;
    for (size_t i = 0; i < region.changes.size(); ++i)
        weight = std::max(weight, weight_of(comparison, region, i));
    return weight;
}

std::vector<size_t> heaviest_first(size_t count, const auto& weigh) {
    std::vector<double> weights(count);
    for (size_t i = 0; i < count; ++i) weights[i] = weigh(i);
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](size_t i) { return weights[i]; });
    return order;
}

// Such as "10 times the LLC-misses". The outcome is known.
std::string phrase_for(const Measure& measure, const Change& change) {
    const std::string name = measure.kind == Kind::elapsed ? "elapsed time" : measure.name;
    if (change.outcome == Outcome::same) return "same " + name;
    if (change.outcome == Outcome::noise) return "same " + name + " within noise";
    if (change.before() <= 0 || change.after() <= 0) {
        const auto figure = [&](double value) {
            return value <= 0 ? fmt::format("{}", value) : format_amount(value, measure.is_duration);
        };
        return fmt::format("{} from {} to {}", name, figure(change.before()), figure(change.after()));
    }
    const double ratio = change.after() / change.before();
    if (ratio >= 2)
        return fmt::format("{} times the {}", ratio < 100 ? fmt::format("{:.3g}", ratio) : format_mean(ratio),
                           name);
    const char* way = ratio > 1 ? "more" : measure.is_duration ? "less" : "fewer";
    return fmt::format("{} {} {}", percent_text(std::abs(ratio - 1)), way, name);
}

std::string story_of(const Comparison& comparison, const RegionPair& region) {
    std::vector<std::string> of_whole, of_events;
    const auto tell = [&](size_t i) {
        const Measure& measure = comparison.measures[i];
        (measure.kind == Kind::event ? of_events : of_whole)
            .push_back(phrase_for(measure, region.changes[i]));
    };
    // That the work is the same is what makes the rest telling.
    for (size_t i = 0; i < region.changes.size(); ++i) {
        const Measure& measure = comparison.measures[i];
        const Outcome outcome = region.changes[i].outcome;
        if (measure.kind == Kind::event && (outcome == Outcome::same || outcome == Outcome::noise) &&
            comparison.reports[1].events[measure.index[1].value_or(0)].canonical.starts_with("instructions"))
            tell(i);
    }
    size_t events = 0;
    const auto weigh = [&](size_t i) { return weight_of(comparison, region, i); };
    for (const size_t i : heaviest_first(region.changes.size(), weigh)) {
        if (weigh(i) > 0 && (comparison.measures[i].kind != Kind::event || ++events <= kLeadingEvents))
            tell(i);
    }
    if (!of_events.empty())
        of_whole.push_back(fmt::format("{} {}", listed(of_events), unit_of(comparison, region)));
    return fmt::format("{}: {}", label_of(comparison, region), listed(of_whole, "; "));
}

std::string list_of(const std::vector<RegionPath>& paths, size_t most) {
    std::vector<std::string> names(paths.size());
    std::ranges::transform(paths, names.begin(), text_of);
    return listed(names, ", ", most);
}

std::vector<std::string> stories_of(const Comparison& comparison) {
    if (comparison.regions.empty()) {
        if (comparison.unmatched_filters.empty()) return {"No region is common to both sides."};
        return {fmt::format("No region matches '{}'.", listed(comparison.unmatched_filters, "' or '"))};
    }
    std::vector<std::string> lines;
    size_t moved = 0;
    for (const size_t index : by_change(comparison)) {
        const RegionPair& region = comparison.regions[index];
        if (weight_of(comparison, region) > 0 && ++moved <= kLeadingRegions)
            lines.push_back(story_of(comparison, region));
    }
    if (moved > kLeadingRegions)
        lines.push_back(fmt::format("Smaller changes in {} more.", moved - kLeadingRegions));
    if (moved != 0) return lines;
    for (const RegionPair& region : comparison.regions) {
        for (size_t i = 0; i < region.changes.size(); ++i) {
            if (comparison.measures[i].kind == Kind::event && region.changes[i].outcome != Outcome::unknown)
                return {"Nothing that was compared changed beyond noise."};
        }
    }
    return {"No event can be compared."};
}

}  // namespace

std::string label_of(const Comparison& comparison, const RegionPair& region) {
    const std::string before = text_of(comparison.path_of(region, 0));
    const std::string after = text_of(comparison.path_of(region, 1));
    return before == after ? after : after + " against " + before;
}

std::string_view unit_of(const Comparison& comparison, const RegionPair& region) {
    if (region.per == Per::total) return "in total";
    const auto has_ops = [&](size_t side) {
        return comparison.figures_of(region, side).ops != comparison.figures_of(region, side).calls;
    };
    return region.per == Per::op && (has_ops(0) || has_ops(1)) ? "per operation" : "per call";
}

std::string percent_text(double share) {
    if (share > 0 && share < 0.00005) return "<0.01%";
    if (share >= 0.9995 && share < 1) return ">99.9%";
    if (share >= 1 || share == 0) return format_mean(std::round(100 * share)) + "%";
    return fmt::format("{:.{}f}%", 100 * share, share < 0.1 ? 2 : 1);
}

std::string description_of(const Report& report) {
    std::string text =
        report.source + (report.run.command.empty() ? "" : ": ") + listed(report.run.command, " ");
    if (report.is_simulated()) text += " (simulated)";
    return report.repeat > 1 ? fmt::format("{} ({} runs)", text, report.repeat) : text;
}

bool is_telling(const Comparison& comparison, const RegionPair& region, size_t index) {
    const Measure& measure = comparison.measures[index];
    const Change& change = region.changes[index];
    return std::ranges::any_of(std::array<size_t, 2>{0, 1}, [&](size_t side) {
        const Figures& figures = comparison.figures_of(region, side);
        switch (measure.kind) {
        case Kind::ops: return figures.ops != figures.calls;
        case Kind::elapsed:
            return change.value.at(side) &&
                   figures.elapsed != figures.counts[measure.index.at(side).value_or(0)].value;
        case Kind::event: return change.status.at(side) != Status::unsupported;
        case Kind::metric: return change.value.at(side) && !measure.restates_a_count;
        default: return true;
        }
    });
}

std::vector<size_t> by_change(const Comparison& comparison) {
    return heaviest_first(comparison.regions.size(),
                          [&](size_t i) { return weight_of(comparison, comparison.regions[i]); });
}

std::string why_unknown(const Comparison& comparison, const RegionPair& region, size_t index) {
    const Measure& measure = comparison.measures[index];
    const Change& change = region.changes[index];
    if (change.outcome != Outcome::unknown) return "";
    if (change.value[0] && change.value[1]) return "simulated on one side only";
    const size_t side = change.value[1] ? 0 : 1;
    const Report& report = comparison.reports.at(side);
    if (comparison.figures_of(region, side).calls == 0) return "no call finished in " + report.source;
    if (measure.kind != Kind::event) return "not known in " + report.source;
    const std::string& reason = report.events[measure.index.at(side).value_or(0)].reason;
    return fmt::format(
        "{} in {}{}",
        change.status.at(side) == Status::partial ? "counted in only some calls" : "not counted",
        report.source, reason.empty() ? "" : " (" + reason + ")");
}

std::vector<std::string> summary_of(const Comparison& comparison) {
    std::vector<std::string> lines = stories_of(comparison);
    for (std::string& line : hot_stories(comparison)) lines.push_back(std::move(line));
    if (!comparison.removed.empty())
        lines.push_back(fmt::format("Gone, only in {}: {}", comparison.reports[0].source,
                                    list_of(comparison.removed, kLeadingRegions)));
    const auto has_other_threads = [](const Report& report) {
        return std::ranges::count(report.warnings, "other-threads", &Warning::kind) != 0;
    };
    const auto* with_others = std::ranges::find_if(comparison.reports, has_other_threads);
    if (std::ranges::count_if(comparison.reports, has_other_threads) == 1) {
        lines.push_back(
            fmt::format("Work may only have moved: in {}, threads that reached no marker did some, and no "
                        "region counts it.",
                        with_others->source));
    }
    return lines;
}

std::vector<std::string> reasons_for(const Comparison& comparison, const Judgement& judgement) {
    std::vector<std::string> reasons;
    if (judgement.result == GateResult::passed) return reasons;
    if (!judgement.gate.percent) {
        for (const RegionPath& path : comparison.removed)
            reasons.push_back(text_of(path) + " is not in " + comparison.reports[1].source);
        if (!reasons.empty()) return reasons;
    } else if (!judgement.measure) {
        return {fmt::format(
            "it is no event or metric that both sides have: run both with -e {}, or with that --metric",
            judgement.gate.name)};
    }
    if (comparison.regions.empty())
        return {comparison.unmatched_filters.empty() ? "no region is common to both sides"
                                                     : "no region matches --filter"};
    const size_t index = judgement.measure.value_or(0);
    const Measure& measure = comparison.measures[index];
    for (const size_t i : judgement.unknown) {
        const RegionPair& region = comparison.regions[i];
        reasons.push_back(label_of(comparison, region) + ": " + why_unknown(comparison, region, index));
    }
    for (const size_t i : judgement.regressions) {
        const RegionPair& region = comparison.regions[i];
        reasons.push_back(label_of(comparison, region) + ": " + phrase_for(measure, region.changes[index]));
        if (measure.kind == Kind::event) reasons.back().append(" ").append(unit_of(comparison, region));
    }
    if (reasons.empty()) reasons.emplace_back("no region has a value of it");
    return reasons;
}

std::string sentence_for(const Comparison& comparison, const Judgement& judgement) {
    constexpr std::array kResults{"passed", "failed: ", "cannot be judged: "};
    const Gate& gate = judgement.gate;
    return fmt::format("Gate {} {}{}",
                       gate.percent ? fmt::format("{}={}%", gate.name, *gate.percent) : "--fail-on-missing",
                       kResults.at(static_cast<size_t>(judgement.result)),
                       listed(reasons_for(comparison, judgement), "; ", kLeadingRegions));
}

std::vector<std::string> notes_on(const Comparison& comparison) {
    std::vector<std::string> notes;
    if (!comparison.added.empty())
        notes.push_back(fmt::format("New, only in {}: {}", comparison.reports[1].source,
                                    list_of(comparison.added, kListedPaths)));
    std::set<std::string> unknown;
    std::set<std::string_view> bases;
    bool simulation_moved = false;
    for (const RegionPair& region : comparison.regions) {
        for (size_t i = 0; i < region.changes.size(); ++i) {
            const Change& change = region.changes[i];
            if (comparison.measures[i].kind != Kind::event || !is_telling(comparison, region, i)) continue;
            if (change.outcome == Outcome::unknown) {
                unknown.insert(fmt::format("Not compared: {}, {}.", comparison.measures[i].name,
                                           why_unknown(comparison, region, i)));
            } else if (change.status[0] == Status::simulated && change.margin.basis == "uncertainty") {
                simulation_moved = simulation_moved || change.moved();
            } else {
                bases.insert(change.margin.basis);
            }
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
    if (simulation_moved && comparison.reports[0].repeat == 1 && comparison.reports[1].repeat == 1) {
        notes.emplace_back(
            "Simulated counts repeat exactly, unless the program is itself random, as with a seed from the "
            "clock or "
            "racing threads. To tell, run one build twice and compare. If it is, record both sides with "
            "--repeat 5.");
    }
    return notes;
}

}  // namespace perfregion::diff
