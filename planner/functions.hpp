// The code of a plan: what each function gets for its hooks and its loops.
#pragma once
#include <span>

#include "binary/loops/pattern.hpp"
#include "binary/patching/patchable.hpp"
#include "planner/plan_writer.hpp"

namespace perfregion::planner {

struct HookedFunction {
    binary::Candidate verdict;  // not a refusal
    plan::List<plan::Hook> hooks;
};

// `hooked` is in order of address. Sets the outcome of each of `loops` that the object has.
void write_functions(const binary::Object& object, std::span<const HookedFunction> hooked,
                     std::span<const binary::LoopPattern> loops, std::span<plan::Match> outcomes,
                     PlanWriter& writer);

}  // namespace perfregion::planner
