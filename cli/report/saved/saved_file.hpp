// Reads JSON reports, trusting none of their bytes. Errors are std::runtime_error, and name the source.
#pragma once
#include <string>
#include <string_view>

#include "cli/report/report.hpp"

namespace perfregion::saved {

// `text` is UTF-8. The report has what comparing and subtracting need: its parts know only their owners' ids.
Report parse_report(std::string_view text, const std::string& source);

// Converts UTF-16, with or without a byte order mark, and leaves anything else as it is.
std::string decoded(std::string bytes);

// The file may be a pipe.
Report read_report(const std::string& file);

}  // namespace perfregion::saved
