// The names that a CPU's vendor gives its events, from libpfm4. The command and the planner
// load that library; the preloaded library asks the planner.
#pragma once
#include "events/event.hpp"
#include "events/name_visitor.hpp"

namespace perfregion {

enum class NativeResult { encoded, no_library, unknown_name, bad_attribute, no_planner };

// The planner's answer to encode_native().
struct NativeEvent {
    NativeResult result;
    CounterSpec counter;
    EventName canonical;
};

// Sets the counter, starting from its exclusions, and the canonical name in perf's spelling, without
// modifiers for the mode.
NativeResult encode_native(const char* name, Event& event);

// Visits this CPU's events as `event.umask`: all of them, or the unit masks of `only`.
void for_each_native_name(std::string_view only, NameVisitor visit);

}  // namespace perfregion
