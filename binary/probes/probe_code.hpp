// The bytes that carry out a placement.
#pragma once
#include <functional>

#include "binary/files/object.hpp"
#include "binary/probes/placement.hpp"

namespace perfregion::binary {

struct CodePatch {
    Range replaced;
    Code code;  // no longer than that
};

struct ProbeCode {
    Code code;  // with a hook, its start runs the function as it was. Base::loop counts Placement::loops
    std::vector<CodePatch> patches;
};

// The rule before a node runs.
using FrameRules = std::function<CfaRule(NodeId)>;

// Every way through the new code runs at least one probe, if only one that ends no loop, and each probe has
// two added jumps before it and one after. So the library can take all that was added off every count.
ProbeCode write_probes(const Object& object, const FlowGraph& graph, const Placement& placement,
                       const FrameRules& frame_rules);

}  // namespace perfregion::binary
