// The requests about native events. Each fills in one plan.
#pragma once
#include <string_view>

#include "planner/plan_writer.hpp"
#include "planner/request.hpp"

namespace perfregion::planner {

void encode_event(std::string_view modes, std::string_view name, PlanWriter& writer);
void list_events(std::string_view only, PlanWriter& writer);
void answer_table_event(Request& request, PlanWriter& writer);
void list_table_events(Request& request, PlanWriter& writer);

}  // namespace perfregion::planner
