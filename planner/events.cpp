#include "planner/events.hpp"

namespace perfregion::planner {

void encode_event(std::string_view, std::string_view, PlanWriter&) {}

void list_events(std::string_view, PlanWriter&) {}

}  // namespace perfregion::planner
