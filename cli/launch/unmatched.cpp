#include "cli/launch/unmatched.hpp"

#include <fmt/core.h>

#include <fstream>
#include <set>

#include "cli/functions/functions.hpp"
#include "common/base/strings.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

std::set<std::string> matched_in(const std::filesystem::path& recording) {
    std::set<std::string> patterns;
    std::ifstream manifest(recording / kManifestName);
    for (std::string line; std::getline(manifest, line);) {
        std::string_view value = line;
        if (take_field(value, '=') != "matched") continue;
        std::string pattern;
        for (size_t i = 0; i < value.size(); ++i) {
            const bool escape = value[i] == '\\' && i + 1 < value.size();
            if (escape) ++i;
            pattern += escape && value[i] == 'n' ? '\n' : value[i];
        }
        patterns.emplace(trimmed(pattern));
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
