// Who called each name, as far as the tree of regions tells.
#pragma once

#include "cli/report/report.hpp"

namespace perfregion {

// Gives each name in `flat` a child for each name that is directly around it in `tree`, such as "in parse",
// with the figures of those calls. Names that have recorded callers get none, nor do those never inside
// another. Both reports are of one run, and nothing has been selected from `tree`.
void add_enclosing_names(Report& flat, const Report& tree);

}  // namespace perfregion
