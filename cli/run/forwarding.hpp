// Open MPI gives the ranks on other hosts only the variables that it is told to. Hydra and srun pass on all.
#pragma once
#include <string>
#include <vector>

#include "cli/run/environment.hpp"
#include "cli/run/program.hpp"

namespace perfregion {

// If the program is Open MPI's mpirun, names ours to it, in its arguments or in `environment`.
std::vector<std::string> with_forwarding(const Program& program, const std::vector<std::string>& command,
                                         Environment& environment);

}  // namespace perfregion
