// Carries out a command, and returns the exit status.
#pragma once
#include "cli/commands/options.hpp"

namespace perfregion {

int execute(const Reply& reply);
int execute(const RunOptions& options);
int execute(const ReportOptions& options);
int execute(const DiffOptions& options);
int execute(const FunctionsOptions& options);
int execute(const ListOptions& options);
int execute(const DoctorOptions& options);
int execute(const CalibrateOptions& options);

}  // namespace perfregion
