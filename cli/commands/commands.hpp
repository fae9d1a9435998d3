// Carries out a command, and returns the exit status.
#pragma once
#include "cli/commands/options.hpp"

namespace perfregion {

int execute(const Command& command);

// Does not return once the program has run: this process then ends as it did.
int run_and_report(const RunOptions& options);

}  // namespace perfregion
