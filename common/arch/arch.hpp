// The few instructions that differ between architectures. Each file defines the same names.
#pragma once

#if defined(__x86_64__)
#include "common/arch/x86_64.hpp"
#elif defined(__aarch64__)
#include "common/arch/arm64.hpp"
#else
#error "perfregion runs on x86-64 and arm64"
#endif
