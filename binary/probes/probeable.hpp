// How some loops of a function would be probed, or why they cannot be. It reads only the file.
#pragma once
#include "binary/patching/return_address.hpp"
#include "binary/patching/runtimes.hpp"
#include "binary/probes/probe_code.hpp"

namespace perfregion::binary {

struct ProbedFunction {
    std::vector<size_t> loops;               // in ascending order; `code` is for these
    std::set<size_t> copied;                 // they run at another address
    std::map<size_t, std::string> refusals;  // of the others, as clauses
    ProbeCode code;
};

class LoopJudge {
public:
    explicit LoopJudge(const Object& object)
        : object_(object), return_addresses_(object), runtimes_(object) {}

    // `hooked_bytes`: how many a hook displaces at the entry. The code then does that too.
    ProbedFunction probe(const Function& function, const FunctionLoops& found, const std::set<size_t>& wanted,
                         uint8_t hooked_bytes, bool may_take_bytes_before = true) const;

private:
    std::string why_never(const Function& function, const FlowGraph& graph) const;

    const Object& object_;
    ReturnAddressCheck return_addresses_;
    RuntimeCheck runtimes_;
    // Of the function that was last asked about.
    mutable struct {
        std::optional<uint64_t> address;
        std::string objection;
        FrameRules frame_rules;
    } last_;
};

}  // namespace perfregion::binary
