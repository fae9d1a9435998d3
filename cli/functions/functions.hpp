// `perfregion functions`, and the message for a pattern that matched nothing.
#pragma once
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace perfregion {

struct FunctionsOptions {
    std::string program;
    std::optional<std::string> pattern;
};

// Prints on standard output, and returns the exit code. Throws if the program cannot be found or read.
int list_functions(const FunctionsOptions& options);

// One line, which begins "no function matches 'PATTERN'": the nearest names, or where it was inlined.
std::string explain_unmatched(const std::filesystem::path& program, std::string_view pattern);

}  // namespace perfregion
