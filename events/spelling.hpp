// Asking again for an event that has been planned.
#pragma once
#include "common/base/strings.hpp"
#include "common/recording/layout.hpp"

namespace perfregion {

// Text that gives the same event under the same name. That is the name itself, unless `name=` chose it.
inline Text<336> spelling_of(const layout::EventRecord& record) {
    const std::string_view name = record.name;
    const std::string_view canonical = record.canonical;
    const size_t closing = canonical.rfind('/');
    if (closing == std::string_view::npos || name.find_first_of("/ ") != std::string_view::npos)
        return Text<336>(name);
    return Text<336>(first_chars(canonical, closing), ",name=", name, after_chars(canonical, closing));
}

}  // namespace perfregion
