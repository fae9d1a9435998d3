// Open MPI and PRRTE give the ranks on other hosts only the variables that they are told to. Other launchers
// pass on all.
#pragma once
#include <string>
#include <vector>

#include "cli/run/environment.hpp"
#include "cli/run/program.hpp"

namespace perfregion {

// If the program is their mpirun or prterun, names ours to it, in its arguments or in `environment`.
std::vector<std::string> with_forwarding(const Program& program, const std::vector<std::string>& command,
                                         Environment& environment);

}  // namespace perfregion
