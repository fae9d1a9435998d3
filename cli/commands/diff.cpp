#include "cli/commands/diff.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <stdexcept>

#include "cli/formats/render.hpp"
#include "cli/profile/load.hpp"
#include "cli/recording/collect.hpp"
#include "cli/report/diff/gates.hpp"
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

Comparison compare_sources(const DiffOptions& options, const std::string& latest) {
    const std::vector<std::string>& sources = options.sources;
    if (options.regions)
        return compare_regions(load_side(sources.empty() ? latest : sources[0]), *options.regions,
                               options.per);
    return compare_reports({load_side(sources.empty() ? run_before(latest) : sources[0]),
                            load_side(sources.size() < 2 ? latest : sources[1])},
                           options.per, options.filters);
}

}  // namespace

saved::Report as_saved(Profile profile, const std::string& source) {
    profile.has_series = false;
    std::string text;
    Output out([&](std::string_view piece) { text += piece; });
    render_json(profile, out);
    out.flush();
    profile = {};
    return saved::parse_report(text, source);
}

saved::Report load_side(const std::string& source) {
    std::error_code error;
    if (!fs::is_directory(source, error)) return saved::read_report(source);
    collect_live_files(source);
    return as_saved(load_profile(source, {}), source);
}

Comparison compare(const DiffOptions& options, const std::string& latest) {
    Comparison comparison = compare_sources(options, latest);
    for (const Gate& gate : options.gates) comparison.judgements.push_back(judge(comparison, gate));
    return comparison;
}

}  // namespace perfregion::diff
