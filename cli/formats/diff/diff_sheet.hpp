// The figures of a comparison, for the formats that people read.
#pragma once

#include <span>

#include "cli/formats/sheet.hpp"
#include "cli/report/diff/comparison.hpp"

namespace perfregion::diff {

// A row for each of these regions, and under it one for each measure. It refers to `comparison`.
Sheet sheet_of(const Comparison& comparison, std::span<const size_t> regions);

}  // namespace perfregion::diff
