#pragma once
#include "cli/commands/calibrate/findings.hpp"
#include "cli/formats/output.hpp"
#include "cli/formats/sheet.hpp"

namespace perfregion::calibrate {

inline Cell result_cell(Outcome outcome) {
    return outcome == Outcome::fail ? Cell{"FAIL", "", Tone::caution} : Cell{"pass"};
}

void write_tables(const Findings& findings, Output& out);
void write_metric_table(const std::vector<MetricCheck>& checks, Output& out);
void write_metric_failures(const std::vector<MetricCheck>& checks, Output& out);
void write_verdict_table(const std::vector<LoadFindings>& loads, Output& out);
void write_json(const Findings& findings, Output& out);

}  // namespace perfregion::calibrate
