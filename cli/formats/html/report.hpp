// The report as one page.
#pragma once
#include <functional>

#include "cli/formats/output.hpp"
#include "cli/report/report.hpp"

namespace perfregion::html {

// `flat` is the same run by name, and may be null. `write_comparison` writes the last section, and may be
// empty.
void write_report(const Report& report, const Report* flat, Output& out,
                  const std::function<void(Output&)>& write_comparison);

}  // namespace perfregion::html
