// A name that is none of ours: a vendor's, or else a mistake.
#pragma once
#include "events/event.hpp"

namespace perfregion {

// `name` is `written` without spaces and modifiers for the mode. An unknown one is answered with the nearest.
Problem parse_native(std::string_view written, std::string_view name, Event& event);

}  // namespace perfregion
