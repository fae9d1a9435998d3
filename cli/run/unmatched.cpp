#include "cli/run/unmatched.hpp"

#include <fmt/format.h>

#include <set>

#include "binary/loops/unmatched.hpp"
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

struct Unmatched {
    std::vector<Pattern> functions;
    std::vector<binary::LoopPattern> loops;

    bool empty() const { return functions.empty() && loops.empty(); }
};

Unmatched patterns_not_in(std::set<std::string> settled, const Settings& settings) {
    Unmatched patterns;
    for (const PatternList& list : settings.pattern_lists()) {
        for_each_pattern(list, [&](std::string_view text) {
            if (may_be_several(text, list.origin) || !settled.emplace(text).second) return;
            if (list.origin == layout::Origin::loop) {
                patterns.loops.emplace_back(text);
            } else {
                patterns.functions.emplace_back(text);
            }
        });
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

std::string not_hooked(std::string_view pattern, std::string_view cause) {
    return fmt::format("{} was not hooked: {}", in_message(pattern), cause);
}

// For the patterns that it has a function for.
void blame(const Program& program, const std::vector<Pattern>& patterns,
           std::vector<std::string>& lines) try {
    const binary::Object object(program.binary);
    const std::vector<binary::Matches> found = binary::Search(patterns).look_in(object);
    for (size_t i = 0; i < found.size(); ++i) {
        if (!found[i].empty()) lines[i] = not_hooked(patterns[i].text(), never_loaded(program));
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

std::vector<std::string> explanations(const Unmatched& patterns, const SearchRecord& record,
                                      ProgramsSeen seen, const Program& program) {
    // Such as the shell of a script, which says nothing about the program that was meant.
    if (!seen.last_wrapper.empty()) seen.meant.clear();
    const std::vector<binary::SearchedFile> files = files_to_explain_by(record, seen, program);
    std::vector<std::string> lines = binary::explain_unmatched(patterns.functions, files);
    std::ranges::move(binary::explain_unmatched_loops(patterns.loops, files), std::back_inserter(lines));
    for (std::string& line : lines) {
        if (seen.last_wrapper.empty()) break;
        line += fmt::format(
            "; what {} started may not have loaded the library: it needs LD_PRELOAD, which `env -i` and "
            "`sudo` drop",
            in_message(file_name_of(seen.last_wrapper)));
    }
    if (record.searched.empty()) return lines;
    for (const Program& other : programs_not_among(record.command, record.searched))
        blame(other, patterns.functions, lines);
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
    const Unmatched patterns = patterns_not_in(record.matched, settings);
    const ProgramsSeen seen = programs_among(record.searched);
    std::vector<LaunchWarning> warnings;
    if (const std::string cause = common_cause(record, seen, program); !cause.empty()) {
        const auto warn_of = [&](const auto& pattern) {
            warnings.push_back({"no-match", not_hooked(pattern.text(), cause)});
        };
        std::ranges::for_each(patterns.functions, warn_of);
        std::ranges::for_each(patterns.loops, warn_of);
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
