#pragma once
#include "cli/commands/calibrate/findings.hpp"
#include "cli/formats/output.hpp"

namespace perfregion::calibrate {

void write_tables(const Findings& findings, Output& out);
void write_verdict_table(const std::vector<LoadFindings>& loads, Output& out);
void write_json(const Findings& findings, Output& out);

}  // namespace perfregion::calibrate
