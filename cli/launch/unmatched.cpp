#include "cli/launch/unmatched.hpp"

#include <fmt/core.h>

#include <set>

#include "cli/functions/functions.hpp"
#include "cli/merge/folders.hpp"
#include "common/base/strings.hpp"

namespace perfregion {
namespace {

std::set<std::string> matched_in(const std::filesystem::path& recording) {
    std::set<std::string> patterns;
    try {
        std::vector<Warning> ignored;
        for (const RunFolder& folder : open_folders({&recording, 1}, ignored)) {
            for (const std::string& pattern : folder.manifest.matched) patterns.emplace(trimmed(pattern));
        }
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the report will say so
    }
    return patterns;
}

std::string explanation(const Program& program, std::string_view pattern) {
    if (program.obstacle) {
        return fmt::format(
            "'{}' was not hooked: --function and --lap need the library, which cannot be used in '{}'",
            pattern, program.binary);
    }
    try {
        return explain_unmatched(program.binary, pattern);
    } catch (const std::exception& error) {
        return fmt::format("no function matches '{}': {}", pattern, error.what());
    }
}

}  // namespace

std::vector<LaunchWarning> unmatched_patterns(const Settings& settings, const Program& program,
                                              const std::filesystem::path& recording) {
    std::set<std::string> settled = matched_in(recording);
    std::vector<LaunchWarning> warnings;
    for (std::string_view rest : {settings.functions, settings.laps}) {
        while (!rest.empty()) {
            const std::string_view pattern = trimmed(take_field(rest, ';'));
            if (!pattern.empty() && settled.emplace(pattern).second)
                warnings.push_back({"no-match", explanation(program, pattern)});
        }
    }
    return warnings;
}

}  // namespace perfregion
