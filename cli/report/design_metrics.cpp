#include "cli/report/design_metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "events/spelling.hpp"

namespace perfregion {
namespace {

using Cores = std::set<std::string>;

// A design's formula, tied to the events that one kind of core counted.
struct Formula {
    Expression expression;
    std::vector<size_t> events;  // parallel to expression.names
};
using Formulas = std::vector<Formula>;  // one for each kind

// What Formulas add up to.
struct Amounts {
    double value = 0;
    double uncertainty = 0;  // right only where no formula subtracts
    Status status = Status::measured;
};

// Nothing where the cores differ in it, as the hosts of a job may.
template <class Part>
std::optional<Part> shared_by(const Cores& cores, Part Design::*part) {
    std::optional<Part> shared;
    for (const std::string& core : cores) {
        const Design* design = design_of(core);
        if (design == nullptr || (shared && *shared != design->*part)) return std::nullopt;
        shared = design->*part;
    }
    return shared;
}

// Events that the same cores counted in the same privilege modes, by their stems.
using Kinds = std::map<std::pair<Cores, std::string_view>, std::map<std::string_view, size_t>>;

Kinds kinds_of(std::span<const ReportedEvent> events) {
    Kinds kinds;
    for (size_t i = 0; i < events.size(); ++i) {
        const ReportedEvent& event = events[i];
        if (event.available && !event.cores.empty())
            kinds[{event.cores, modifiers_of(event.canonical)}].try_emplace(stem_of(event.canonical), i);
    }
    return kinds;
}

std::optional<Formula> tied(std::string_view text, const std::map<std::string_view, size_t>& events) {
    if (text.empty()) return std::nullopt;
    Formula formula{parse_expression(text), {}};
    for (const std::string& name : formula.expression.names) {
        const auto found = events.find(name);
        if (found == events.end()) return std::nullopt;
        formula.events.push_back(found->second);
    }
    return formula;
}

std::optional<Amounts> amounts_of(const Formulas& formulas, const Figures& figures) {
    if (figures.counts.empty()) return std::nullopt;
    Amounts sum;
    double reach = 0;
    double coverage = 0;
    for (const Formula& formula : formulas) {
        const Count& first = figures.counts[formula.events.front()];
        if (!first.value) continue;  // the calls may never have run on these cores
        std::vector<double> values;
        std::vector<double> uncertainties;
        double least_coverage = 1;
        for (const size_t event : formula.events) {
            const Count& count = figures.counts[event];
            if (!count.value || count.calls == 0 ||
                std::abs(count.reach - first.reach) > 1 - kWholeAcrossCoreTypes)
                return std::nullopt;
            // It may come from a pass that made more calls, or fewer.
            const double scale = static_cast<double>(figures.calls) / std::round(count.calls);
            if (scale != 1 || count.took_turns) sum.status = Status::estimated;
            values.push_back(count.mean() * scale);
            uncertainties.push_back(static_cast<double>(count.uncertainty.value_or(0)));
            least_coverage = std::min(least_coverage, count.coverage);
        }
        const std::optional<double> value = formula.expression.value(values);
        if (!value) return std::nullopt;
        sum.value += std::max(*value, 0.0);
        sum.uncertainty += formula.expression.value(uncertainties).value_or(0);
        reach += first.reach;
        coverage += least_coverage;
    }
    // Some of the time was on cores that cannot give it.
    if (reach < kWholeAcrossCoreTypes) return std::nullopt;
    if (coverage < kWholeAcrossCoreTypes) sum.status = Status::estimated;
    return sum;
}

Verdict verdict_on(const Amounts& amounts) {
    return verdict_of(std::llround(amounts.value), std::llround(std::max(amounts.uncertainty, 0.0)));
}

std::optional<MetricValue> quotient_of(const std::optional<Amounts>& above,
                                       const std::optional<Amounts>& below) {
    if (!above || !below || below->value == 0) return std::nullopt;
    return MetricValue{std::min(above->value / below->value, 1.0), std::max(above->status, below->status),
                       verdict_on(*below)};
}

Metric metric_over(std::string_view key, std::string_view group, std::string_view title, Metric::Kind kind,
                   std::span<const Formulas> sums) {
    Metric metric{std::string(key), std::string(group), std::string(title), kind};
    std::set<size_t> events;
    for (const Formulas& formulas : sums) {
        for (const Formula& formula : formulas) events.insert(formula.events.begin(), formula.events.end());
    }
    for (const size_t event : events) metric.inputs.push_back({Metric::Input::From::event, event});
    return metric;
}

// Each of kTopDownShares, then all the slots, and the operations that retired.
using SlotFormulas = std::array<Formulas, kTopDownShares.size() + 2>;
constexpr size_t kSlots = kTopDownShares.size();
constexpr size_t kRetired = kSlots + 1;

void add_slot_formulas(const TopDown& topdown, const std::map<std::string_view, size_t>& by_stem,
                       SlotFormulas& all) {
    std::map<std::string_view, size_t> by_letter;
    for_each_topdown_event(topdown, [&](const TopDownEvent& event) {
        if (by_stem.contains(event.name)) by_letter[event.letter] = by_stem.at(event.name);
    });
    Formulas own;

    for (const TopDownShare& share : kTopDownShares) {
        if (auto formula = tied(topdown.*share.formula, by_letter)) own.push_back(std::move(*formula));
    }
    for (const std::string_view text : {topdown.slots, kRetiredLetter}) {
        if (auto formula = tied(text, by_letter)) own.push_back(std::move(*formula));
    }
    if (own.size() != all.size()) return;
    for (size_t i = 0; i < all.size(); ++i) all[i].push_back(std::move(own[i]));
}

// The markers' own stalls are in the slots. Where they may be over a twentieth, the shares would be theirs.
// An estimate is less sure of its size than of its proportions.
std::optional<MetricValue> topdown_share(const SlotFormulas& all, size_t index, const Figures& figures) {
    std::array<Amounts, std::tuple_size_v<SlotFormulas>> sums;
    for (size_t i = 0; i < all.size(); ++i) {
        const std::optional<Amounts> sum = amounts_of(all[i], figures);
        if (!sum) return std::nullopt;
        sums[i] = *sum;
    }
    const std::optional<MetricValue> share = quotient_of(sums[index], sums[kSlots]);
    const bool counters_work = sums[kRetired].value != 0;
    if (!share || !counters_work) return std::nullopt;
    const Verdict worst = share->status == Status::estimated ? Verdict::noisy : Verdict::good;
    return share->verdict <= worst ? share : std::nullopt;
}

std::optional<MetricValue> gflops_of(const Formulas& operations, const Figures& figures) {
    const std::optional<Amounts> sum = amounts_of(operations, figures);
    if (!sum || figures.elapsed.value_or(0) == 0) return std::nullopt;
    const Verdict of_time = figures.counts[kTimeEvent].verdict.value_or(Verdict::good);
    return MetricValue{sum->value / static_cast<double>(*figures.elapsed), sum->status,
                       sum->value == 0 ? of_time : std::max(of_time, verdict_on(*sum))};
}

}  // namespace

std::vector<Metric> design_metrics(std::span<const ReportedEvent> events) {
    SlotFormulas slots;
    Formulas operations;
    std::array<Formulas, 2> vectorised;  // those, and all the operations of the cores that can tell
    std::optional<std::string_view> modes;
    for (const auto& [kind, by_stem] : kinds_of(events)) {
        const auto& [cores, modifiers] = kind;
        if (modes && modifiers != *modes) continue;
        if (const auto topdown = shared_by(cores, &Design::topdown))
            add_slot_formulas(*topdown, by_stem, slots);
        const Flops flops = shared_by(cores, &Design::flops).value_or(Flops{});
        const std::optional<Formula> all = tied(flops.all, by_stem);
        const std::optional<Formula> of_vectors = tied(flops.vectorised, by_stem);
        if (all) operations.push_back(*all);
        if (all && of_vectors) {
            vectorised[0].push_back(*of_vectors);
            vectorised[1].push_back(*all);
        }
        if (!slots[kSlots].empty() || !operations.empty()) modes = modifiers;
    }

    std::vector<Metric> metrics;
    for (size_t i = 0; i < kTopDownShares.size() && !slots[kSlots].empty(); ++i) {
        metrics.push_back(metric_over(kTopDownShares[i].key, kTopDownGroup, kTopDownShares[i].title,
                                      Metric::Kind::share, slots));
        metrics.back().derive = [slots, i](const Figures& figures) {
            return topdown_share(slots, i, figures);
        };
    }
    if (!operations.empty()) {
        metrics.push_back(metric_over(kGflopsKey, "", "GFLOP/s", Metric::Kind::number, {&operations, 1}));
        metrics.back().inputs.push_back({Metric::Input::From::elapsed});
        metrics.back().derive = [operations](const Figures& figures) {
            return gflops_of(operations, figures);
        };
    }
    if (!vectorised[0].empty()) {
        metrics.push_back(metric_over(kVectorShareKey, "", "vectorised", Metric::Kind::share, vectorised));
        metrics.back().derive = [vectorised](const Figures& figures) {
            return quotient_of(amounts_of(vectorised[0], figures), amounts_of(vectorised[1], figures));
        };
    }
    return metrics;
}

}  // namespace perfregion
