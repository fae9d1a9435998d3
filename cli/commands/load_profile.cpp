#include "cli/commands/load_profile.hpp"

#include "cli/analysis/aggregator.hpp"
#include "cli/analysis/metrics.hpp"
#include "cli/live/collect.hpp"
#include "cli/recording/reader.hpp"
#include "cli/repeat/later_runs.hpp"

namespace perfregion {

namespace {

Profile load_run(const std::filesystem::path& directory, Breakdown breakdown) {
    Manifest manifest = read_manifest(directory);
    Aggregator aggregator(breakdown);
    const std::vector<Warning> warnings = read_processes(
        directory, manifest, [&](const recorded::Process& process) { aggregator.add(process); });
    return std::move(aggregator).finish(std::move(manifest), warnings);
}

void add_recorded_metrics(Profile& profile) {
    for (const std::string& text : profile.run.metrics) {
        try {
            add_metrics(profile, std::vector{parse_metric(text)});
        } catch (const ExpressionError& error) {
            profile.warnings.push_back({"damaged", std::string("a metric in the manifest: ") + error.what()});
        }
    }
}

}  // namespace

Profile load_profile(const std::filesystem::path& directory, Breakdown breakdown) {
    Profile profile = with_later_runs(load_run(directory, breakdown), directory, [](const auto& folder) {
        collect_live_files(folder);
        return load_run(folder, {});
    });
    add_recorded_metrics(profile);
    return profile;
}

}  // namespace perfregion
