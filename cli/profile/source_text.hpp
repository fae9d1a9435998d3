// The lines of source files.
#pragma once

#include <string>
#include <vector>

namespace perfregion {

// Empty unless it is a regular file of a sensible size. Tabs become spaces, and a long line is cut.
std::vector<std::string> source_lines(const std::string& file);

}  // namespace perfregion
