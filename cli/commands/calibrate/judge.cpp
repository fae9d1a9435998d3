#include "cli/commands/calibrate/judge.hpp"

#include <fmt/format.h>

#include <cmath>
#include <span>

#include "cli/formats/numbers.hpp"
#include "cli/report/report.hpp"
#include "common/settings/settings.hpp"

namespace perfregion::calibrate {
namespace {

// A compiler's side of a marker may differ by a few instructions, and many CPUs count one for an interrupt.
constexpr double kGlue = 4;
constexpr double kInterruptShare = 1e-4;
// Longer loops tell of interrupts, and not of the bracket.
constexpr uint64_t kShortLoop = 500;
constexpr double kCycleShare = 0.1;
constexpr double kTimeShare = 0.02;

// Absent unless most calls were counted.
std::optional<Quartiles> quartiles_of(const probe::CallValues& per_call, double scale = 1) {
    std::vector<double> sorted;
    for (const uint64_t value : std::span(per_call.values, std::min(per_call.calls, probe::kMostCalls))) {
        if (value != probe::kNotCounted) sorted.push_back(static_cast<double>(value) * scale);
    }
    if (sorted.size() * 2 <= per_call.calls) return std::nullopt;
    std::ranges::sort(sorted);
    const auto quartile = [&](size_t which) { return sorted[(sorted.size() - 1) * which / 4]; };
    Quartiles found{{}, sorted.size(), quartile(0), quartile(1), quartile(2), quartile(3), quartile(4)};
    if (per_call.first != probe::kNotCounted) found.first = static_cast<double>(per_call.first) * scale;
    return found;
}

class Judge {
public:
    Judge(const ProbeRun& run, Trial& trial) : report_(run.report), results_(*run.results), trial_(trial) {}

    void time_markers() {
        const double scale = results_.nanoseconds_per_tick;
        trial_.start_up = static_cast<double>(results_.start_up) * scale;
        trial_.clock = quartiles_of(results_.clock, scale);
        trial_.begin = quartiles_of(results_.begin, scale);
        trial_.end = quartiles_of(results_.end, scale);
    }

    // In the order of the probe's command line.
    void add_event(const std::string& name, bool quick) {
        column_ = trial_.counts.size();
        trial_.counts.push_back({name, {}, {}, quartiles_of(results_.empty[column_]), {}});
        read_empty_region();
        if (name == "instructions") check_loops(2, 1);
        if (name == "branches") check_loops(1, 0);
        if (name == "page-faults" || name == "minor-faults") check_faults();
        if (name == "cycles") check_cycles(quick);
        if (name == "time" && !quick) check_time();
    }

private:
    EventFindings& event() { return trial_.counts.back(); }

    // The error is never put below the uncertainty that a report gives one call.
    void read_empty_region() {
        const auto reported = std::ranges::find(report_.events, event().name, &ReportedEvent::name);
        const Report::Region* region = region_named(report_, probe::kEmptyRegion);
        if (reported == report_.events.end() || region == nullptr) return;
        const Count& count = region->figures.counts[reported - report_.events.begin()];
        event().subtracted = reported->overhead;
        if (count.status != Status::measured || !count.raw || !count.uncertainty || !event().empty) return;
        event().raw = static_cast<double>(*count.raw) / count.calls;
        event().error = std::max(static_cast<double>(*count.uncertainty) / count.calls, event().empty->q3);
    }

    // Returns how far the middle half of the calls strays from the truth.
    double check(const std::string& work, const probe::Readings& readings, double truth, double tolerance) {
        Check& check =
            trial_.checks.emplace_back(Check{work, event().name, Outcome::not_run, truth, tolerance});
        const auto read = quartiles_of(readings[column_]);
        if (!read) {
            check.reason = "most calls were not counted; stop any other profiler";
            return 0;
        }
        check.got = read->median;
        check.outcome = std::abs(read->median - truth) <= tolerance ? Outcome::pass : Outcome::fail;
        if (check.outcome == Outcome::fail) event().error.reset();
        return std::max(std::abs(read->q1 - truth), std::abs(read->q3 - truth));
    }

    void widen_error(double error) {
        if (event().error) event().error = std::max(*event().error, error);
    }

    void check_loops(uint64_t each_round, uint64_t once) {
        check("empty region", results_.empty, 0, kGlue);
        for (size_t i = 0; i < std::size(probe::kLoopRounds); ++i) {
            if (results_.loops[i][column_].calls == 0) continue;
            const uint64_t rounds = probe::kLoopRounds[i];
            const auto truth = static_cast<double>(rounds * each_round + once);
            const double error = check(fmt::format("loop of {}", rounds), results_.loops[i], truth,
                                       kGlue + std::floor(truth * kInterruptShare));
            if (rounds <= kShortLoop) widen_error(error);
        }
    }

    void check_faults() {
        check("empty region", results_.empty, 0, 0);
        for (size_t i = 0; i < std::size(probe::kFaultedPages); ++i) {
            const uint64_t pages = probe::kFaultedPages[i];
            widen_error(check(fmt::format("{} new page{}", pages, pages == 1 ? "" : "s"), results_.faults[i],
                              static_cast<double>(pages), 0));
        }
    }

    double nanoseconds_of(const probe::CallValues& ticks) const {
        return quartiles_of(ticks, results_.nanoseconds_per_tick).value().median;
    }

    void check_against_clock(const probe::Readings& readings, double exact, double share) {
        const double truth = std::round(exact);
        check("against the clock", readings, truth, std::round(truth * share));
    }

    void check_time() {
        check_against_clock(results_.chain, nanoseconds_of(results_.chain_marked), kTimeShare);
    }

    // The frequency comes from additions that no marker surrounds, and so from no counter. It is applied to
    // other work, with several cycles to an instruction, or the second check would only repeat the first.
    void check_cycles(bool quick) {
        const auto length = static_cast<double>(results_.chain_length);
        check("chain of additions", results_.chain, length, std::round(length * kCycleShare));
        if (quick) {
            Check left_out{"against the clock", "cycles"};
            left_out.reason = "--quick runs nothing long enough";
            return trial_.checks.push_back(left_out);
        }
        trial_.gigahertz = length / nanoseconds_of(results_.chain_unmarked);
        check_against_clock(results_.products, nanoseconds_of(results_.products_marked) * *trial_.gigahertz,
                            kCycleShare);
    }

    const Report& report_;
    const probe::Results& results_;
    Trial& trial_;
    size_t column_ = 0;
};

}  // namespace

Trial judge(const ProbeRun& run, const std::string& mode, const std::vector<std::string>& events,
            bool quick) {
    Trial trial;
    trial.events = events;
    const auto without_figures = [&](Outcome outcome, const std::string& reason) {
        trial.checks.push_back({"all checks", listed(events, ","), outcome, {}, {}, {}, reason});
        return trial;
    };
    if (!run.results) return without_figures(Outcome::fail, how_the_probe_ended(run.wait_status));
    for (const Warning& warning : run.report.warnings) {
        if (warning.kind == "fallback") return without_figures(Outcome::not_run, warning.message);
        // Empty regions are too small on purpose, and a probe under mpirun stands alone.
        const bool is_expected =
            warning.region || warning.kind == "slowed" || warning.kind == "missing-ranks";
        if (!is_expected) trial.warnings.push_back(warning.message);
    }
    if (!run.report.mode || name_of(*run.report.mode) != mode)
        return without_figures(Outcome::not_run, "the library had to use another mode");

    Judge judge(run, trial);
    judge.time_markers();
    judge.add_event("time", quick);
    for (const std::string& event : events) judge.add_event(event, quick);
    return trial;
}

}  // namespace perfregion::calibrate
