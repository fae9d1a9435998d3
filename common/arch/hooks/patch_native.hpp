// Reading and patching this machine's code. Each architecture's namespace defines the same names.
#pragma once

#if defined(__x86_64__)
#include "common/arch/hooks/patch_x86_64.hpp"
namespace perfregion {
namespace native = arch::x86_64;
}
#else
#include "common/arch/hooks/patch_arm64.hpp"
namespace perfregion {
namespace native = arch::arm64;
}
#endif
