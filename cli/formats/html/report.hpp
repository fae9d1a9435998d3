// The report as one page.
#pragma once
#include <functional>

#include "cli/formats/output.hpp"
#include "cli/report/report.hpp"

namespace perfregion::html {

// `write_comparison` may be empty. It writes a section that follows the charts.
void write_report(const Report& report, Output& out, const std::function<void(Output&)>& write_comparison);

}  // namespace perfregion::html
