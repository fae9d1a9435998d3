// The requests about native events. Each fills in one plan.
#pragma once
#include <string_view>

#include "planner/plan_writer.hpp"

namespace perfregion::planner {

void encode_event(std::string_view modes, std::string_view name, PlanWriter& writer);
void list_events(std::string_view only, PlanWriter& writer);

}  // namespace perfregion::planner
