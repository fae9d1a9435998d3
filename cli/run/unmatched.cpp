#include "cli/run/unmatched.hpp"

#include <fmt/core.h>

#include <set>

#include "binary/names/quoted.hpp"
#include "binary/search/unmatched.hpp"
#include "cli/recording/folders.hpp"
#include "cli/run/needed.hpp"
#include "cli/run/wrappers.hpp"
#include "common/base/strings.hpp"

namespace perfregion {
namespace {

using binary::in_message;
using binary::Pattern;

struct SearchRecord {
    std::vector<std::string> command;
    std::set<std::string> matched;
    std::vector<std::string> searched;  // in the order in which they were first loaded
};

SearchRecord search_record_of(const std::filesystem::path& recording) {
    SearchRecord record;
    try {
        std::vector<Warning> ignored;
        std::set<std::string> known;
        for (const RunFolder& folder : open_folders({&recording, 1}, ignored)) {
            if (record.command.empty()) record.command = folder.manifest.command;
            for (const std::string& pattern : folder.manifest.matched)
                record.matched.emplace(trimmed(pattern));
            for (const std::string& path : folder.manifest.searched) {
                if (known.insert(path).second) record.searched.push_back(path);
            }
        }
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the report will say so
    }
    return record;
}

std::vector<Pattern> patterns_not_in(std::set<std::string> settled, const Settings& settings) {
    std::vector<Pattern> patterns;
    for (std::string_view rest : {settings.functions, settings.laps}) {
        while (!rest.empty()) {
            const std::string_view text = trimmed(take_field(rest, ';'));
            if (!text.empty() && settled.emplace(text).second) patterns.emplace_back(text);
        }
    }
    return patterns;
}

std::string never_loaded(const Program& program) {
    if (program.obstacle) return fmt::format("{}; {}", program.obstacle->cause, program.obstacle->fix);
    return fmt::format(
        "{} never loaded the library: it did not run, or what started it dropped LD_PRELOAD, as `env -i` and "
        "`sudo` do; put perfregion after that command",
        in_message(program.path));
}

std::string not_hooked(const Pattern& pattern, std::string_view cause) {
    return fmt::format("{} was not hooked: {}", in_message(pattern.text()), cause);
}

// For the patterns that it has a function for.
void blame(const Program& program, const std::vector<Pattern>& patterns,
           std::vector<std::string>& lines) try {
    const binary::Object object(program.binary);
    const std::vector<binary::Matches> found = binary::Search(patterns).look_in(object);
    for (size_t i = 0; i < found.size(); ++i) {
        if (!found[i].empty()) lines[i] = not_hooked(patterns[i], never_loaded(program));
    }
} catch (const binary::Unreadable&) {  // NOLINT(bugprone-empty-catch): then it has none to show
}

std::vector<binary::SearchedFile> files_to_explain_by(const SearchRecord& record, const ProgramsSeen& seen,
                                                      const Program& program) {
    // Planning failed, or the program ended before it began.
    if (record.searched.empty()) return files_at_start(program.binary, needed_libraries(program.binary));
    const std::string title = seen.count == 1 ? "the program" : in_message(file_name_of(seen.meant));
    std::vector<binary::SearchedFile> files;
    for (const std::string& path : record.searched) {
        // Its names are suggested before others that are as near.
        files.insert(path == seen.meant ? files.begin() : files.end(),
                     {path, path, path == seen.meant ? title : ""});
    }
    return files;
}

std::vector<std::string> explanations(const std::vector<Pattern>& patterns, const SearchRecord& record,
                                      ProgramsSeen seen, const Program& program) {
    // Such as the shell of a script, which says nothing about the program that was meant.
    if (!seen.last_wrapper.empty()) seen.meant.clear();
    std::vector<std::string> lines =
        binary::explain_unmatched(patterns, files_to_explain_by(record, seen, program));
    for (std::string& line : lines) {
        if (seen.last_wrapper.empty()) break;
        line += fmt::format(
            "; what {} started may not have loaded the library: it needs LD_PRELOAD, which `env -i` and "
            "`sudo` drop",
            in_message(file_name_of(seen.last_wrapper)));
    }
    if (record.searched.empty()) return lines;
    for (const Program& other : programs_not_among(record.command, record.searched))
        blame(other, patterns, lines);
    return lines;
}

// Why nothing of the user's could be searched at all, or empty.
std::string common_cause(const SearchRecord& record, const ProgramsSeen& seen, const Program& program) {
    if (seen.count == 0 && program.obstacle)
        return fmt::format("--function, --lap and --loop need the library, which cannot be used in '{}'",
                           program.binary);
    if (seen.count == 0 || !seen.meant.empty()) return {};
    const std::vector<Program> others = programs_not_among(record.command, record.searched);
    return others.empty() ? "" : never_loaded(others.front());
}

}  // namespace

std::vector<LaunchWarning> unmatched_patterns(const Settings& settings, const Program& program,
                                              const std::filesystem::path& recording) {
    const SearchRecord record = search_record_of(recording);
    const std::vector<Pattern> patterns = patterns_not_in(record.matched, settings);
    const ProgramsSeen seen = programs_among(record.searched);
    std::vector<LaunchWarning> warnings;
    if (const std::string cause = common_cause(record, seen, program); !cause.empty()) {
        for (const Pattern& pattern : patterns) warnings.push_back({"no-match", not_hooked(pattern, cause)});
        if (patterns.empty() && seen.count != 0)
            warnings.push_back(
                {"partly-hooked", fmt::format("only the calls in {} were seen: {}",
                                              in_message(file_name_of(seen.last_wrapper)), cause)});
    } else if (!patterns.empty()) {
        for (std::string& line : explanations(patterns, record, seen, program))
            warnings.push_back({"no-match", std::move(line)});
    }
    return warnings;
}

}  // namespace perfregion
