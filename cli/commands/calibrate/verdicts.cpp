#include "cli/commands/calibrate/verdicts.hpp"

#include <algorithm>

#include "cli/commands/calibrate/busy.hpp"
#include "cli/commands/calibrate/probe_run.hpp"
#include "cli/report/report.hpp"
#include "common/settings/settings.hpp"

namespace perfregion::calibrate {
namespace {

constexpr size_t kBusyProcesses = 4;

KnownRegion read_known_region(const ChainRun& run, size_t setting, size_t length) {
    const uint64_t chains = setting == probe::parent ? 2 : 1;
    KnownRegion known{chains * probe::kChainLengths[length], run.results->nanoseconds[setting][length]};
    const Report::Region* region = region_named(run.report, probe::kChainRegions[setting][length].data());
    if (region == nullptr) return known;
    const Count& count = region->figures.counts[kTimeEvent];
    known.calls = region->figures.calls;
    known.time = count.per_call();
    known.verdict = count.verdict;
    if (const auto& off_cpu = region->figures.off_cpu; off_cpu && known.calls != 0)
        known.off_cpu = static_cast<double>(off_cpu->nanoseconds) / static_cast<double>(known.calls);
    return known;
}

LoadFindings check_beside(size_t busy_processes) {
    LoadFindings load{busy_processes};
    const BusyProcesses busy(busy_processes);
    if (busy.size() != busy_processes) {
        load.obstacle = "the busy processes could not be started; raise ulimit -u";
        return load;
    }
    const ChainRun run = run_chain_probe();
    if (!run.results) {
        load.obstacle = how_the_probe_ended(run.wait_status);
        return load;
    }
    if (run.report.mode) load.mode = name_of(*run.report.mode);
    for (size_t setting = 0; setting < std::size(probe::kSettingNames); ++setting) {
        KnownSeries& series = load.series.emplace_back(KnownSeries{probe::kSettingNames[setting], {}});
        for (size_t length = 0; length < std::size(probe::kChainLengths); ++length)
            series.regions.push_back(read_known_region(run, setting, length));
    }
    return load;
}

std::optional<double> holds_from(const std::vector<KnownRegion>& regions,
                                 bool (KnownRegion::*holds)() const) {
    const auto first = std::ranges::find_if_not(regions.rbegin(), regions.rend(), holds).base();
    return first == regions.end() ? std::nullopt : std::optional(static_cast<double>(first->aimed_at));
}

}  // namespace

void Score::add(const Score& more) {
    regions += more.regions;
    good += more.good;
    good_and_right += more.good_and_right;
}

std::optional<double> Score::share() const {
    if (good == 0) return std::nullopt;
    return static_cast<double>(good_and_right) / static_cast<double>(good);
}

std::optional<bool> Score::meets_target() const {
    const auto right = share();
    return right ? std::optional(*right >= kTargetShare) : std::nullopt;
}

Score KnownSeries::score() const {
    Score score{regions.size()};
    for (const KnownRegion& region : regions) {
        score.good += region.is_good();
        score.good_and_right += region.is_good() && region.is_right();
    }
    return score;
}

std::optional<double> KnownSeries::right_from() const { return holds_from(regions, &KnownRegion::is_right); }

std::optional<double> KnownSeries::good_from() const { return holds_from(regions, &KnownRegion::is_good); }

Score score_of(const std::vector<LoadFindings>& loads) {
    Score score;
    for (const LoadFindings& load : loads) {
        for (const KnownSeries& series : load.series) score.add(series.score());
    }
    return score;
}

std::vector<LoadFindings> check_verdicts() { return {check_beside(0), check_beside(kBusyProcesses)}; }

}  // namespace perfregion::calibrate
