#pragma once
#include <functional>
#include <vector>

#include "cli/report/report.hpp"

namespace perfregion {

// The regions that were entered and their ancestors, depth first. Siblings come in the order of their
// first calls, or as `precedes` says of their indices.
std::vector<size_t> tree_order_of(const std::vector<Report::Region>& regions,
                                  const std::function<bool(size_t, size_t)>& precedes = {});

}  // namespace perfregion
