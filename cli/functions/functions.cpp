#include "cli/functions/functions.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <stdexcept>

#include "cli/functions/listing.hpp"
#include "cli/functions/needed.hpp"
#include "cli/launch/program.hpp"
#include "cli/render/text.hpp"
#include "common/symbols/unmatched.hpp"

namespace perfregion {
namespace {

using symbols::Object;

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

std::string explain(const Object& program, const NeededLibraries& needed, std::string_view pattern) {
    symbols::Unmatched unmatched(pattern);
    unmatched.look_in(program);
    for (const std::string& path : needed.paths) unmatched.look_in(Object(path.c_str()));
    return std::string(unmatched.explanation().view());
}

int list_all(const Object& object, bool can_preload) {
    symbols::Pattern everything("*");
    fmt::print("{}", listing_of(object, symbols::Matches(object, everything), can_preload));
    if (object.is_stripped()) {
        remark(
            fmt::format("'{}' is stripped, so only the functions that it exports have names; install its "
                        "debug symbols, or give a pattern to search its libraries too",
                        object.path()));
    }
    return 0;
}

int list_matching(const Object& program, const std::string& text, bool can_preload) {
    symbols::Pattern pattern(text);
    size_t count = 0;
    symbols::InlinedInto hosts;
    const auto search = [&](const Object& object) {
        if (!object) return remark(object.problem().view());
        const symbols::Matches matches(object, pattern);
        if (matches.empty()) return;
        count += matches.size();
        fmt::print("{}", listing_of(object, matches, can_preload));
        if (&object == &program && !pattern.is_glob()) hosts.look_in(object, pattern);
    };

    if (pattern.admits(program.path())) search(program);
    const NeededLibraries needed = needed_libraries(std::string(program.path()));
    if (!needed.problem.empty()) remark("its libraries were not searched: " + needed.problem);
    for (const std::string& path : needed.paths) {
        if (pattern.admits(path)) search(Object(path.c_str()));
    }

    if (!hosts.empty()) {
        remark(fmt::format("'{}' was also inlined into {}; those calls are not seen", text,
                           hosts.list().view()));
    }
    if (count != 0) return 0;
    remark(explain(program, needed, text));
    return kNothingMatched;
}

}  // namespace

int list_functions(const FunctionsOptions& options) {
    const Program program = find_file(options.program);
    const Object object(program.binary.c_str());
    if (!object) throw std::runtime_error(object.problem().c_str());

    if (program.binary != program.path) {
        remark(fmt::format("'{}' is a script; these are the functions of its interpreter", program.path));
    }
    if (program.obstacle) {
        remark(fmt::format("nothing can be hooked: {}; {}", program.obstacle->cause, program.obstacle->fix));
    }
    const bool can_preload = !program.obstacle;
    const int status = options.pattern ? list_matching(object, *options.pattern, can_preload)
                                       : list_all(object, can_preload);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw std::runtime_error("cannot write the list");
    return status;
}

std::string explain_unmatched(const std::filesystem::path& program, std::string_view pattern) {
    return explain(Object(program.c_str()), needed_libraries(program), pattern);
}

}  // namespace perfregion
