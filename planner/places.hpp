// Says where in the source the functions that the compiler made for OpenMP come from.
#pragma once
#include "planner/plan_writer.hpp"
#include "planner/request.hpp"

namespace perfregion::planner {

// A place is `file.c:12`; without debug information the function's symbol, or else `library+0x1234`.
void plan_places(uint64_t address, const RequestedFile& file, PlanWriter& writer);

}  // namespace perfregion::planner
