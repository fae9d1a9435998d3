// The libraries that a program starts with, found without running it.
#pragma once
#include <string>
#include <vector>

namespace perfregion {

struct NeededLibraries {
    std::vector<std::string> paths;  // in the order in which they load
    std::string problem;             // why there are none, if the loader refused
};

NeededLibraries needed_libraries(const std::string& program);

}  // namespace perfregion
