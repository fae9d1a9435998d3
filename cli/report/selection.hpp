// Which regions a report shows, and in what order.
#pragma once
#include <optional>
#include <string>

#include "cli/profile/profile.hpp"

namespace perfregion {

struct Selection {
    std::optional<std::string> sort;
    std::optional<std::string> filter;
    std::optional<uint64_t> top;
};

// The other regions lose their figures, so that every format treats them as never entered: only the names
// of ancestors are left. Throws std::runtime_error for an unknown key.
void select_regions(Profile& profile, const Selection& selection);

}  // namespace perfregion
