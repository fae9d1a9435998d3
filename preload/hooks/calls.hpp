// The begin and the end of a hooked call. The trampolines in common/arch/hooks/ call them.
#pragma once
#include "common/settings/settings.hpp"

namespace perfregion {

void take_hooked_ops_from(OpsSource source);

}  // namespace perfregion
