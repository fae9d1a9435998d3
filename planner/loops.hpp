// From the user's patterns to the probes of each function.
#pragma once
#include <map>
#include <span>

#include "binary/loops/pattern.hpp"
#include "binary/probes/probe_code.hpp"
#include "planner/plan_writer.hpp"

namespace perfregion::planner {

struct PlannedLoops {
    std::vector<std::string> regions;  // one for each copy of a loop, as the code numbers them
    bool has_copy = false;             // some loop runs at another address
    binary::ProbeCode code;
};

// By the function's address. `hooked_bytes` tells the same way how many a hook displaces. It sets the outcome
// of each pattern that names a loop of the object, and warns of those that it leaves out.
std::map<uint64_t, PlannedLoops> plan_loops(const binary::Object& object,
                                            std::span<const binary::LoopPattern> patterns,
                                            const std::map<uint64_t, uint8_t>& hooked_bytes,
                                            std::span<plan::Match> outcomes, PlanWriter& writer);

}  // namespace perfregion::planner
