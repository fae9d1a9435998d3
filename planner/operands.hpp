// The types of the arguments and results that hooks read.
#pragma once
#include "planner/target.hpp"

namespace perfregion::planner {

// Refuses the target if what it would read may be something else.
void find_operand_types(const binary::Object& object, Target& target);

}  // namespace perfregion::planner
