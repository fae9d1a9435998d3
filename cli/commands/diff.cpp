#include "cli/commands/diff.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <stdexcept>

#include "cli/profile/load.hpp"
#include "cli/recording/collect.hpp"
#include "cli/report/saved/saved_file.hpp"
#include "common/recording/run.hpp"

namespace perfregion::diff {
namespace {

namespace fs = std::filesystem;

// It lies beside the real folder, however that was spelled.
std::string run_before(const std::string& latest) {
    std::error_code error;
    if (!fs::exists(latest, error))
        throw std::runtime_error(
            fmt::format("no recording in {}: make two with `perfregion run PROGRAM`", latest));
    const std::string real = fs::canonical(latest).string() + kOldSuffix;
    if (!fs::exists(real, error)) {
        throw std::runtime_error(fmt::format(
            "no run before the one in {}: run the program again, or name two with `perfregion diff OLD NEW`",
            latest));
    }
    return fs::equivalent(real, latest + kOldSuffix, error) ? latest + kOldSuffix : real;
}

// A recording or a saved report.
Report load_side(const fs::path& source, const DiffOptions& options) {
    const Grouping grouping = options.is_flat ? Grouping::name : Grouping::path;
    Report report;
    if (std::error_code error; fs::is_directory(source, error)) {
        collect_live_files(source);
        report = report_of(load_profile({&source, 1}, {.grouping = grouping}));
        report.source = source;
    } else {
        report = saved::read_report(source);
        if (report.breakdown.grouping < grouping) report = regrouped(std::move(report), grouping);
    }
    check_names(options.metrics, report.events);
    add_metrics(report, options.metrics);
    return report;
}

Comparison compare_sources(const DiffOptions& options, const std::string& latest) {
    const std::vector<std::string>& sources = options.sources;
    if (options.regions)
        return compare_regions(load_side(sources.empty() ? latest : sources[0], options), *options.regions,
                               options.per);
    return compare_reports({load_side(sources.empty() ? run_before(latest) : sources[0], options),
                            load_side(sources.size() < 2 ? latest : sources[1], options)},
                           options.per, options.filters);
}

}  // namespace

Result compare(const DiffOptions& options, const std::string& latest) {
    Result result{compare_sources(options, latest), {}};
    for (const Gate& gate : options.gates) result.judgements.push_back(judge(result.comparison, gate));
    return result;
}

}  // namespace perfregion::diff
