// A call chain on one line: `at probe (a.c:3) < scan (a.c:9) < libz.so.1+0x1a2b`.
#pragma once
#include <string>

#include "cli/profile/call_chain.hpp"

namespace perfregion {

// Offsets tell apart calls on one line. A frame that has no line always has its offset.
std::string text_of(const CallChain& chain, bool with_offsets);

}  // namespace perfregion
