// `perfregion functions`.
#pragma once
#include <optional>
#include <string>

namespace perfregion {

struct FunctionsOptions {
    std::string program;
    std::optional<std::string> pattern;
    bool lists_loops = false;
};

// Prints on standard output, and returns the exit code. Throws if the program cannot be found or read.
int list_functions(const FunctionsOptions& options);

}  // namespace perfregion
