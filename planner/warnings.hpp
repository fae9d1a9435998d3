// What the user must know about the hooks of one file.
#pragma once
#include "planner/plan_writer.hpp"
#include "planner/target.hpp"

namespace perfregion::planner {

void warn_of_targets(const binary::Object& object, std::span<const binary::Pattern> patterns,
                     std::span<const Target> targets, PlanWriter& writer);

}  // namespace perfregion::planner
