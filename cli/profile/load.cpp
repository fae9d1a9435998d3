#include "cli/profile/load.hpp"

#include "cli/profile/later_runs.hpp"
#include "cli/profile/sum.hpp"
#include "cli/recording/collect.hpp"
#include "cli/report/metrics.hpp"

namespace perfregion {

namespace {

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
    return load_merged_profile({&directory, 1}, breakdown);
}

Profile load_merged_profile(std::span<const std::filesystem::path> directories, Breakdown breakdown) {
    // Only a recording that stands alone may have later runs.
    Profile profile = with_later_runs(sum_recordings(directories, breakdown), directories.front(),
                                      [](const std::filesystem::path& folder) {
                                          collect_live_files(folder);
                                          return sum_recordings({&folder, 1}, {});
                                      });
    add_recorded_metrics(profile);
    return profile;
}

}  // namespace perfregion
