// MPICH's Hydra names its job in no variable, but it does in the arguments of each host's proxy.
#pragma once
#include "common/base/text.hpp"

namespace perfregion {

using HydraJob = Text<320>;

// The same on every host. Empty if no proxy is among this process's ancestors.
HydraJob job_of_hydra_proxy();

}  // namespace perfregion
