// What the fields of an entry mean, as in perf's jevents.py.
#pragma once
#include <functional>
#include <map>
#include <optional>

#include "events/tables/entry.hpp"

namespace perfregion::tables {

using Fields = std::map<std::string, std::string, std::less<>>;

// Nothing for one that is neither an event nor a metric. Throws std::invalid_argument for a bad value.
std::optional<Entry> entry_of(const Fields& fields);

}  // namespace perfregion::tables
