// This machine's code. Each architecture's namespace defines the same names.
#pragma once
#include "binary/code/arm64.hpp"
#include "binary/code/x86_64.hpp"

namespace perfregion::binary {

#ifdef __x86_64__
namespace native = x86_64;
#else
namespace native = arm64;
#endif

}  // namespace perfregion::binary
