#include "cli/commands/load_profile.hpp"

#include "cli/analysis/aggregator.hpp"
#include "cli/recording/reader.hpp"

namespace perfregion {

Profile load_profile(const std::filesystem::path& directory, Breakdown breakdown) {
    Manifest manifest = read_manifest(directory);
    Aggregator aggregator(breakdown);
    const std::vector<Warning> warnings = read_processes(
        directory, manifest, [&](const recorded::Process& process) { aggregator.add(process); });
    return std::move(aggregator).finish(std::move(manifest), warnings);
}

}  // namespace perfregion
