// A grid goes through its rows once for the widths and once for each block, and figures are slow to make.
#pragma once
#include "cli/formats/grid.hpp"

namespace perfregion {

// Gives the same rows, but asks `rows` only once if their text is small enough to keep.
RowSource cached(const RowSource& rows);

}  // namespace perfregion
