// What the user must know about the hooks of one file.
#pragma once
#include "planner/plan_writer.hpp"
#include "planner/target.hpp"

namespace perfregion::planner {

void warn_of_targets(const binary::Object& object, std::span<const binary::Pattern> patterns,
                     std::span<const Target> targets, PlanWriter& writer);

// If some debug information that the option has asked for could not be read.
void warn_of_unknown_types(const binary::Object& object, Option option, PlanWriter& writer);

}  // namespace perfregion::planner
