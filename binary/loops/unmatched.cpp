#include "binary/loops/unmatched.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "binary/loops/object_loops.hpp"
#include "binary/names/quoted.hpp"
#include "binary/search/addresses.hpp"

namespace perfregion::binary {
namespace {

constexpr size_t kMostOffered = 3;
constexpr const char* kListing = "`perfregion functions --loops` lists them";

uint64_t distance(uint64_t a, uint64_t b) { return std::max(a, b) - std::min(a, b); }

// `by_distance` has what to write after --loop.
std::string nearest_clause(const std::set<std::pair<uint64_t, std::string>>& by_distance) {
    std::vector<std::string> offered;
    for (const auto& [far, text] : by_distance) {
        if (offered.size() < kMostOffered && std::ranges::count(offered, text) == 0) offered.push_back(text);
    }
    if (offered.empty()) return "";
    return fmt::format("; the nearest {} {}", offered.size() == 1 ? "loop is" : "loops are",
                       fmt::join(offered, ", "));
}

std::string explain_address(ObjectLoops& loops, uint64_t address) {
    constexpr int kMostFunctions = 64;
    constexpr uint64_t kLargestGap = 64;
    const Object& object = loops.object();
    const std::optional<Function> holder = object.function_owning(address);
    std::set<std::pair<uint64_t, std::string>> nearest;
    const auto offer_loops_of = [&](const Function& function) {
        const FunctionLoops& found = loops.of(function);
        for (size_t i = 0; i < found.loops.size(); ++i) {
            const LoopCopy copy{function, &found, i};
            nearest.emplace(distance(copy.address(), address), name_of_address(object, copy.address()));
        }
    };
    if (holder) offer_loops_of(*holder);
    const bool holder_has_loops = !nearest.empty();
    for (const int64_t step : {-1, 1}) {
        const size_t known = nearest.size();
        uint64_t at = address;
        for (int seen = 0, gap = 0;
             !holder_has_loops && nearest.size() == known && seen < kMostFunctions && gap < int{kLargestGap};
             at += step) {
            const std::optional<Function> function = object.function_at(at);
            gap = function ? 0 : gap + 1;
            if (!function) continue;
            ++seen;
            offer_loops_of(*function);
            at = step < 0 ? function->address : std::max(at, function->address + function->size - 1);
        }
    }
    const std::string doubt = holder ? loops.of(*holder).graph.doubt : "";
    if (!doubt.empty()) return fmt::format("no loop can be seen there, as {}", doubt);
    return fmt::format("it lies in no {} of {}{}", holder ? "loop" : "function", object.file_name(),
                       nearest_clause(nearest));
}

// One that has no name, but decides on the lines of that statement's condition.
std::optional<LoopCopy> nameless_loop_of(const Function& function, const FunctionLoops& found,
                                         const SourceFile& file, const LoopStatement& statement) {
    const auto tests_condition = [&](NodeId id) {
        const Position& position = found.map.spots[id].position;
        return found.graph[id].decides() && position.file == &file && statement.condition.has(position.line);
    };
    for (size_t i = found.loops.size(); i-- > 0;) {
        const Loop& loop = found.loops[i];
        if (std::ranges::none_of(loop.nodes, tests_condition)) continue;
        if (loop.name.line == 0) return LoopCopy{function, &found, i};
        break;
    }
    return std::nullopt;
}

std::string explain_line(ObjectLoops& loops, const LoopPattern& pattern) {
    constexpr size_t kMostFunctions = 64;
    const auto& [path, all_rows] = *loops.rows_for(pattern).begin();
    const SourceFile& file = loops.source(path);
    std::vector<ObjectLoops::Row> rows = all_rows;
    std::ranges::sort(rows, {},
                      [&](const ObjectLoops::Row& row) { return distance(row.line, pattern.line()); });

    std::set<uint64_t> seen;
    std::set<std::pair<uint64_t, std::string>> nearest;
    std::string doubt;
    const LoopStatement* statement = statement_meant(file, pattern.line());
    std::optional<LoopCopy> nameless;
    for (const ObjectLoops::Row& row : rows) {
        const bool has_enough =
            nearest.size() >= kMostOffered &&
            distance(row.line, pattern.line()) > std::next(nearest.begin(), kMostOffered - 1)->first;
        if (has_enough || seen.size() == kMostFunctions) break;
        const std::optional<Function> function = loops.object().function_owning(row.address);
        if (!function || !seen.insert(function->address).second) continue;
        const FunctionLoops& found = loops.of(*function);
        if (row.line == pattern.line() && doubt.empty()) doubt = found.graph.doubt;
        if (statement != nullptr && !nameless)
            nameless = nameless_loop_of(*function, found, file, *statement);
        for (const Loop& loop : found.loops) {
            if (loop.name.file == &file)
                nearest.emplace(distance(loop.name.line, pattern.line()),
                                fmt::format("{}:{}", pattern.file(), loop.name.line));
        }
    }
    if (!doubt.empty())
        return fmt::format(
            "no loop can be seen there, as {}; measure its function with -f, or its iterations with --lap",
            doubt);
    if (nameless)
        return fmt::format("its condition is tested in the loop at {}, which has code of other lines too",
                           name_of_address(loops.object(), nameless->address()));
    std::string cause = "there is none on that line, or it was optimised away";
    if (statement != nullptr) {
        cause = fmt::format(
            "the loop on line {} was optimised away: it was unrolled, removed, made a call such as memset, "
            "or merged with the loop around it",
            statement->lines.first);
    } else if (file.statements) {
        cause = "there is no loop on that line";
    }
    return cause + nearest_clause(nearest);
}

// Empty if this object has nothing to tell.
std::string explain_in(ObjectLoops& loops, const LoopPattern& pattern) {
    const Object& object = loops.object();
    if (!is_searched_for(pattern, object)) return "";
    if (const char* obstacle = obstacle_to_loops(object))
        return fmt::format("{}; measure its function with -f, or its iterations with --lap", obstacle);
    const LoopMatch match = loops.match(pattern);
    if (!match.copies.empty()) {
        return fmt::format(
            "it is in {}, but no process probed it: the file has changed, or could not be searched while "
            "the program ran",
            in_message(object.path()));
    }
    if (pattern.address()) return explain_address(loops, *pattern.address());
    if (match.files.size() <= 1) return match.files.empty() ? "" : explain_line(loops, pattern);
    const std::span shown = std::span(match.files).first(std::min(kMostOffered, match.files.size()));
    return fmt::format("the file's name is ambiguous, as it fits {}{}; give more of its path",
                       fmt::join(shown, " and "), shown.size() < match.files.size() ? " and others" : "");
}

struct LoopFindings {
    std::string cause;
    bool saw_library = false;
    std::string debug_problem;  // of the program, or of the library that is named
    std::string same_name;      // a source file in another folder
};

void examine_loops(const Object& object, const SearchedFile& file, std::span<const LoopPattern> patterns,
                   std::vector<LoopFindings>& all) {
    ObjectLoops loops(object);
    for (size_t i = 0; i < patterns.size(); ++i) {
        const LoopPattern& pattern = patterns[i];
        LoopFindings& findings = all[i];
        if (!findings.cause.empty() || !is_searched_for(pattern, object)) continue;
        findings.saw_library = true;
        findings.cause = explain_in(loops, pattern);
        if (!findings.cause.empty()) continue;
        const auto& same_name =
            loops.rows_for(LoopPattern(fmt::format("{}:1", file_name_of(pattern.file()))));
        if (!same_name.empty()) findings.same_name = same_name.begin()->first;
        if (file.title.empty() && !pattern.has_library()) continue;
        const std::string title = file.title.empty() ? std::string(object.file_name()) : file.title;
        if (object.debug_info().empty())
            findings.debug_problem = fmt::format(
                "{} has no debug information: build it with -g, or name the loop by its address", title);
        if (!object.debug_info().problem().empty()) findings.debug_problem = object.debug_info().problem();
    }
}

std::string cause_of(const LoopPattern& pattern, const LoopFindings& findings) {
    if (!findings.cause.empty()) return findings.cause;
    if (pattern.has_library() && !findings.saw_library) return "no such file was loaded as the @ names";
    if (!findings.same_name.empty())
        return fmt::format("that file is known as {}", in_message(findings.same_name));
    if (!findings.debug_problem.empty()) return fmt::format("{}; {}", findings.debug_problem, kListing);
    return fmt::format(
        "no code comes from a file {}, or it was built without -g; {}, and a library of the system's needs "
        "@LIBRARY",
        in_message(pattern.file()), kListing);
}

}  // namespace

std::vector<std::string> explain_unmatched_loops(std::span<const LoopPattern> patterns,
                                                 std::span<const SearchedFile> files) {
    std::vector<LoopFindings> all(patterns.size());
    for (const SearchedFile& file : files) {
        try {
            if (!patterns.empty()) examine_loops(Object(file.path, file.name), file, patterns, all);
        } catch (const Unreadable&) {  // NOLINT(bugprone-empty-catch): the search has warned of it
        }
    }
    std::vector<std::string> lines;
    for (const LoopPattern& pattern : patterns) {
        const std::string cause = cause_of(pattern, all[lines.size()]);
        lines.push_back(pattern.problem().empty()
                            ? fmt::format("no loop matches {}: {}", in_message(pattern.text()), cause)
                            : pattern.problem());
    }
    return lines;
}

}  // namespace perfregion::binary
