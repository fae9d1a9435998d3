// The registers of a hooked call, as the trampolines save them. Each file defines the same names.
#pragma once

#if defined(__x86_64__)
#include "common/arch/hooks/x86_64.hpp"
#else
#include "common/arch/hooks/arm64.hpp"
#endif
