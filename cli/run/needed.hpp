// The libraries that a program starts with, found without running it.
#pragma once
#include <string>
#include <vector>

#include "binary/search/unmatched.hpp"

namespace perfregion {

struct NeededLibraries {
    std::vector<std::string> paths;  // in the order in which they load
    std::string problem;             // why there are none, if the loader refused
};

NeededLibraries needed_libraries(const std::string& program);

// The program, and then those.
std::vector<binary::SearchedFile> files_at_start(const std::string& program, const NeededLibraries& needed);

}  // namespace perfregion
