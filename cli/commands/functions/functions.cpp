#include "cli/commands/functions/functions.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <functional>
#include <stdexcept>

#include "binary/search/unmatched.hpp"
#include "cli/commands/functions/listing.hpp"
#include "cli/commands/functions/loop_listing.hpp"
#include "cli/formats/text.hpp"
#include "cli/run/needed.hpp"
#include "cli/run/program.hpp"
#include "common/base/strings.hpp"
#include "common/values/lists.hpp"

namespace perfregion {
namespace {

using binary::Object;

constexpr int kNothingMatched = 1;

void remark(std::string_view message) {
    std::fflush(stdout);
    fmt::print(stderr, "perfregion: {}\n", as_printable(message));
}

// A library can be listed too, though it may not be executable.
Program find_file(const std::string& name) {
    const bool is_only_readable = name.find('/') != std::string::npos && access(name.c_str(), R_OK) == 0 &&
                                  access(name.c_str(), X_OK) != 0;
    if (!is_only_readable) return find_program(name);
    Program library;
    library.path = library.binary = name;
    return library;
}

// Prints what there is to say of a pattern's matches in one file.
using Printer = std::function<void(const Object&, const binary::Pattern&, const binary::Matches&)>;

int list_all(const Object& object, const Printer& print) {
    const binary::Pattern everything("*");
    print(object, everything, binary::Search({everything}).look_in(object)[0]);
    if (object.is_stripped()) {
        remark(
            fmt::format("'{}' is stripped, so only the functions that it exports have names; install its "
                        "debug symbols, or give a pattern to search its libraries too",
                        object.path()));
    }
    return 0;
}

// Says why nothing matched, unless `is_a_try`.
bool list_matching(const Object& program, std::string_view text, bool is_a_try, const Printer& print) {
    binary::Search search({binary::Pattern(text)});
    const binary::Pattern& pattern = search.patterns()[0];
    const auto list = [&](const Object& object) {
        const binary::Matches matches = search.look_in(object)[0];
        if (!matches.empty()) print(object, pattern, matches);
        return !matches.empty();
    };

    bool has_matched = list(program);
    binary::Fate fate;
    if (has_matched && !pattern.is_glob())
        binary::find_inlined(program, std::array{binary::InlineQuery{&pattern, &fate}});
    const std::string path(program.path());
    const NeededLibraries needed = needed_libraries(path);
    if (!needed.problem.empty() && !is_a_try) remark("its libraries were not searched: " + needed.problem);
    for (const std::string& library : needed.paths) {
        try {
            if (pattern.admits(library)) has_matched |= list(Object(library));
        } catch (const binary::Unreadable& error) {
            remark(error.what());
        }
    }

    if (!fate.hosts.empty())
        remark(
            fmt::format("'{}' was also inlined into {}; those calls are not seen", text, fate.hosts.text()));
    if (!has_matched && !is_a_try)
        remark(binary::explain_unmatched(search.patterns(), files_at_start(path, needed))[0]);
    return has_matched;
}

int list_patterns(const Object& program, std::string_view patterns, const Printer& print) {
    bool all_match = true;
    const auto list = [&](std::string_view text) { all_match &= list_matching(program, text, false, print); };
    do {
        const std::string_view text = trimmed(take_field(patterns, ';'));
        if (!is_list(text)) {
            list(text);
        } else if (!list_matching(program, text, true, print)) {
            for_each_item(text, list);
        }
    } while (!patterns.empty());
    return all_match ? 0 : kNothingMatched;
}

}  // namespace

int list_functions(const FunctionsOptions& options) {
    const Program program = find_file(options.program);
    const Object object(program.binary);
    object.require_native();

    if (program.binary != program.path) {
        remark(fmt::format("'{}' is a script; these are the functions of its interpreter", program.path));
    }
    if (program.obstacle) {
        remark(fmt::format("nothing can be hooked: {}; {}", program.obstacle->cause, program.obstacle->fix));
    }
    const bool can_preload = !program.obstacle;
    const Printer print = [&](const Object& file, const binary::Pattern& pattern,
                              const binary::Matches& matches) {
        fmt::print("{}", options.lists_loops ? loop_listing_of(file, matches, can_preload)
                                             : listing_of(file, pattern, matches, can_preload));
    };
    const int status =
        options.pattern ? list_patterns(object, *options.pattern, print) : list_all(object, print);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw std::runtime_error("cannot write the list");
    return status;
}

}  // namespace perfregion
