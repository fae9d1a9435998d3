// The names that a CPU's vendor gives its events, from libpfm4 and from the tables that
// PERFREGION_EVENT_TABLES names. The command and the planner read those; the preloaded library asks the
// planner.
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

// Sets the counter from libpfm4, starting from its exclusions, and the canonical name in perf's spelling,
// without modifiers for the mode.
NativeResult encode_native(const char* name, Event& event);

// Visits libpfm4's events for this CPU as `event.umask`: all of them, or the unit masks of `only`.
void for_each_native_name(std::string_view only, NameVisitor visit);

inline constexpr std::string_view kNoPlanner =
    "perfregion-planner cannot be run in this process; name the event by its raw code, as in r00c0";

// What the tables say of a name.
struct TableEvent {
    bool is_known() const { return !codes.empty() || !refusal.empty(); }

    CoreCodes codes;  // without exclusions
    Problem refusal;  // why there are none
    Problem failure;  // why the tables cannot be read
};

// `name` is in lower case. Without tables, no name is known.
TableEvent find_table_event(std::string_view name);

// Visits the events of this CPU's cores, in lower case. There are none if the tables cannot be read.
void for_each_table_name(NameVisitor visit);

// Why they cannot be read. Not for the preloaded library.
Problem failure_of_tables();

}  // namespace perfregion
