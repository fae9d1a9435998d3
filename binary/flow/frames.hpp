// Where a function's frame is at each of its instructions. A probe writes to the place of the return address,
// so the unwind rules are not trusted alone: inline assembly may move the stack pointer without telling them,
// and Clang's may follow a push late.
#pragma once
#include "binary/code/x86_64.hpp"
#include "binary/files/object.hpp"
#include "binary/flow/graph.hpp"

namespace perfregion::binary {

// For each node, the rule that holds before it runs. None where it is not known.
using FrameRules = std::vector<std::optional<CfaRule>>;

inline constexpr CfaRule kEmptyFrame{x86_64::kStackPointer, x86_64::kEntryFrameOffset};

FrameRules frame_rules_of(const Object& object, const FlowGraph& graph);

}  // namespace perfregion::binary
