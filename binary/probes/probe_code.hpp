// The bytes that carry out a placement.
#pragma once
#include "binary/flow/frames.hpp"
#include "binary/probes/placement.hpp"

namespace perfregion::binary {

struct CodePatch {
    Range replaced;
    Code code;  // no longer than that

    bool overlaps(const CodePatch& other) const {
        return std::max(replaced.address, other.replaced.address) <
               std::min(replaced.address + code.bytes.size(),
                        other.replaced.address + other.code.bytes.size());
    }
};

struct ProbeCode {
    Code code;  // with a hook, its start runs the function as it was. Base::loop counts Placement::loops
    std::vector<CodePatch> patches;
};

// What write_probes() throws if a probe has no rule.
struct UnknownFrame {
    uint64_t address;
};

// Every way through the new code runs at least one probe, if only one that ends no loop, and each probe has
// two added jumps before it and one after. So the library can take all that was added off every count.
ProbeCode write_probes(const Object& object, const FlowGraph& graph, const Placement& placement,
                       const FrameRules& frame_rules);

}  // namespace perfregion::binary
