// Writes to the streams that the user reads.
#pragma once

#include <string_view>

#include "cli/formats/output.hpp"

namespace perfregion {

// Returns 0 or an errno.
int write_all(int descriptor, std::string_view text);

// One line on standard error.
void complain(std::string_view message);

// What is not a terminal always gets the same page, so that saved reports compare.
Page page_for(int descriptor, bool shows_all = false);

// Writing to it throws std::system_error.
Output output_to(int descriptor, Page page);

}  // namespace perfregion
