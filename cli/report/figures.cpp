#include "cli/report/figures.hpp"

#include <cmath>

#include "cli/profile/saturating.hpp"

namespace perfregion {
namespace {

constexpr double kNotableOffCpu = 0.05;

// What is absent counts as 0.
uint64_t plus(Amount first, Amount second) {
    uint64_t sum = first.value_or(0);
    add_to(sum, second.value_or(0));
    return sum;
}

uint64_t minus(Amount first, Amount second) {
    return first.value_or(0) - std::min(first.value_or(0), second.value_or(0));
}

double allowance_for_switches(const Figures& figures, size_t event) {
    if (event != kTimeEvent || !figures.off_cpu) return 0;
    return switch_allowance(static_cast<double>(figures.off_cpu->calls),
                            static_cast<double>(figures.outer_calls));
}

void forget_single_calls(Count& count) {
    count.min = count.median = count.p99 = count.max = std::nullopt;
    count.distribution = {};
}

// `weight` is the share of all the calls that `more` is of.
void add_count(Count& sum, const Count& more, double weight) {
    sum.calls += more.calls;
    sum.ops += more.ops;
    sum.coverage += (more.coverage - sum.coverage) * weight;
    sum.reach += (more.reach - sum.reach) * weight;
    if (!sum.value && !more.value) return;
    sum.status = std::min(std::max(sum.status, more.status), Status::partial);
    sum.value = plus(sum.value, more.value);
    sum.raw = plus(sum.raw, more.raw);
    sum.self = sum.self && more.self ? Amount(plus(sum.self, more.self)) : std::nullopt;
    sum.least_self = sum.self;
    sum.uncertainty = plus(sum.uncertainty, more.uncertainty);
    forget_single_calls(sum);
    if (sum.runs.size() != more.runs.size()) sum.runs.clear();
    for (size_t run = 0; run < sum.runs.size(); ++run) sum.runs[run] = plus(sum.runs[run], more.runs[run]);
}

// `covered` of the `calls` that are left were counted.
void set_later_coverage(Count& count, double covered, double calls) {
    // A single call may have run on several core types.
    const bool none_was_counted =
        count.misses_a_core_type ? count.value == 0 && covered < 0.01 : covered < 0.5;
    if (calls == 0 || (count.status == Status::partial && none_was_counted)) {
        count = {};
        count.reason = calls == 0 ? kNoFinishedCall : "none of the later calls was counted";
        return;
    }
    const double coverage = std::min(1.0, covered / calls);
    if (count.status == Status::partial) count.reach *= coverage / count.coverage;
    count.coverage = count.status <= Status::simulated ? 1 : coverage;
    if (count.status == Status::partial && !count.misses_a_core_type && covered > calls - 0.5)
        static_cast<Coverage&>(count) = {.status = Status::measured, .coverage = 1, .reach = 1};
}

}  // namespace

double Count::mean() const {
    if (runs.empty()) return static_cast<double>(value.value_or(0));
    uint64_t sum = 0;
    for (const Amount run : runs) add_to(sum, run.value_or(0));
    return static_cast<double>(sum) / static_cast<double>(runs.size());
}

std::optional<double> Count::spread() const {
    if (runs.size() < 2 || !is_complete(status)) return std::nullopt;
    const double middle = mean();
    double squares = 0;
    for (const Amount run : runs) squares += std::pow(static_cast<double>(run.value_or(0)) - middle, 2);
    return std::sqrt(squares / static_cast<double>(runs.size() - 1));
}

std::optional<double> Count::divided_by(double divisor) const {
    return is_complete(status) && divisor != 0 ? std::optional(mean() / divisor) : std::nullopt;
}

void add(Figures& sum, const Figures& more) {
    CallCounts calls = sum;
    add_calls(calls, more);
    if (sum.calls == 0 && more.entered()) {
        sum = more;
    } else if (more.calls != 0) {
        const double weight =
            static_cast<double>(more.outer_calls) / std::max(1.0, static_cast<double>(calls.outer_calls));
        for (size_t event = 0; event < sum.counts.size(); ++event)
            add_count(sum.counts[event], more.counts[event], weight);
        sum.threads = sum.elapsed = std::nullopt;
        sum.ranks = std::max(sum.ranks, more.ranks);
        sum.metrics.clear();
    }
    static_cast<CallCounts&>(sum) = calls;
}

Figures as_recursive(Figures figures) {
    figures.outer_calls = figures.nested_calls = 0;
    figures.off_cpu.reset();
    for (Count& count : figures.counts) {
        if (count.value) count.value = count.raw = count.uncertainty = 0;
    }
    return figures;
}

void subtract(Figures& figures, const Figures& earlier) {
    figures.skipped_calls = minus(figures.skipped_calls, earlier.skipped_calls);
    if (earlier.calls == 0 || figures.calls == 0) return;

    // A report does not say which calls were recursive, or had others inside: they are taken to be spread
    // evenly.
    const Figures whole = figures;
    const double earlier_share = static_cast<double>(earlier.calls) / static_cast<double>(whole.calls);
    const auto earlier_part = [&](uint64_t all) {
        return at_least_zero(rounded(static_cast<double>(all) * earlier_share));
    };
    figures.calls = minus(whole.calls, earlier.calls);
    figures.ops = minus(whole.ops, earlier.ops);
    figures.nested_calls = minus(whole.nested_calls, earlier_part(whole.nested_calls));
    figures.outer_calls = minus(whole.outer_calls, earlier_part(whole.outer_calls));
    if (whole.outer_calls != 0 && figures.calls != 0)
        figures.outer_calls = std::max<uint64_t>(figures.outer_calls, 1);
    figures.off_cpu.reset();
    if (figures.calls != 0 && whole.off_cpu && earlier.off_cpu) {
        figures.off_cpu = {minus(whole.off_cpu->calls, earlier.off_cpu->calls),
                           minus(whole.off_cpu->nanoseconds, earlier.off_cpu->nanoseconds)};
    }

    for (size_t event = 0; event < figures.counts.size(); ++event) {
        Count& count = figures.counts[event];
        const Count& before = earlier.counts[event];
        count.calls = static_cast<double>(figures.calls);
        count.ops = static_cast<double>(figures.ops);
        if (!count.value) continue;
        count.value = minus(count.value, before.value);
        count.raw = minus(count.raw, before.raw);
        count.self = count.self && before.self ? std::min(count.value, Amount(minus(count.self, before.self)))
                                               : std::nullopt;
        count.least_self = count.self;
        forget_single_calls(count);

        // A value of 0 may have been a negative sum, whose error is still in this one. So is an estimate's.
        double uncertainty =
            static_cast<double>(count.uncertainty.value_or(0)) - allowance_for_switches(whole, event);
        if (before.value.value_or(0) != 0 && count.status != Status::estimated &&
            count.status != Status::simulated)
            uncertainty -=
                static_cast<double>(before.uncertainty.value_or(0)) - allowance_for_switches(earlier, event);
        judge(figures, event, std::max(0.0, uncertainty));
        const double covered =
            (count.coverage - before.coverage * earlier_share) * static_cast<double>(whole.outer_calls);
        set_later_coverage(count, std::max(0.0, covered), static_cast<double>(figures.outer_calls));
    }
    if (figures.threads != 1) figures.threads = {};
    figures.elapsed = figures.threads ? figures.counts[kTimeEvent].value : std::nullopt;
}

// Waiting that is not the region's own would hide how uncertain the rest of its time is.
uint64_t judged_value(const Figures& figures, size_t event) {
    const bool is_accident = event == kTimeEvent && figures.off_cpu &&
                             waits_by_accident(static_cast<double>(figures.off_cpu->calls),
                                               static_cast<double>(figures.outer_calls));
    return minus(figures.counts[event].value, is_accident ? figures.off_cpu->nanoseconds : 0);
}

void judge(Figures& figures, size_t event, double uncertainty_of_correction) {
    Count& count = figures.counts[event];
    count.uncertainty =
        at_least_zero(rounded(uncertainty_of_correction + allowance_for_switches(figures, event)));
    count.verdict = verdict_of(judged_value(figures, event), *count.uncertainty);
}

std::optional<double> notable_off_cpu(const Figures& figures) {
    const uint64_t time = figures.counts.empty() ? 0 : figures.counts[kTimeEvent].value.value_or(0);
    if (!figures.off_cpu || time == 0) return std::nullopt;
    const double share = static_cast<double>(figures.off_cpu->nanoseconds) / static_cast<double>(time);
    return share > kNotableOffCpu ? std::optional(std::min(share, 1.0)) : std::nullopt;
}

}  // namespace perfregion
