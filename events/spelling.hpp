// The names of an event that has been planned.
#pragma once
#include "common/base/strings.hpp"
#include "common/recording/layout.hpp"

namespace perfregion {

// The two parts of a canonical name.
inline std::string_view base_of(std::string_view canonical) {
    return first_chars(canonical, canonical.rfind(':'));
}
inline std::string_view modifiers_of(std::string_view canonical) {
    return after_chars(canonical, base_of(canonical).size());
}

// A canonical name without its modifiers or its PMU: cpu_atom/NAME/:u gives NAME.
inline std::string_view stem_of(std::string_view canonical) {
    const std::string_view name = base_of(canonical);
    if (!name.ends_with('/')) return name;
    return after_chars(first_chars(name, name.size() - 1), name.find('/') + 1);
}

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
