// Which program the user meant, behind `env`, `taskset`, a script or a build tool.
#pragma once
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/run/program.hpp"

namespace perfregion {

// Among the files that the run's processes had loaded.
struct ProgramsSeen {
    size_t count = 0;
    std::string meant;         // empty if only wrappers ran
    std::string last_wrapper;  // if the last to start was one, so that what it started had no library
};
ProgramsSeen programs_among(std::span<const std::string> files);

// The programs that the command names after its first word, and that are not among the files.
std::vector<Program> programs_not_among(std::span<const std::string> command,
                                        std::span<const std::string> files);

}  // namespace perfregion
