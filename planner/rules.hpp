// Which rule of --ops, --split, --skip and --every each hook goes by.
#pragma once
#include <span>

#include "common/settings/rules.hpp"
#include "planner/target.hpp"

namespace perfregion::planner {

// Sets each target's rules, and the sources that follow from them.
void apply_rules(const binary::Object& object, const Rules& rules, std::span<Target> targets);

}  // namespace perfregion::planner
