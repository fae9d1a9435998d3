// What the library asks of the planner. A request is words, each ended by NUL, on the planner's standard
// input. The reply on its standard output is FilePlans, one after the other.
//
// - hooks RULES PATTERN... "" FILE...: a plan for each FILE.
// - places ADDRESS FILE: one with `places`, of ADDRESS and of all that looks like an OpenMP body.
// - explain PATTERN... "" FILE...: one with a `no-match` warning for each PATTERN. The first FILE is the
//   program.
// - encode-event MODES NAME: one whose `data` is a NativeEvent, of events/native.hpp.
// - list-events ONLY: one whose `data` is their names, each ended by NUL.
// - find-table-event TABLES NAME: one whose `data` is a TableEvent, of events/native.hpp.
// - list-table-events TABLES: as list-events.
//
// RULES is a word for each layout::Option, as its variable has it. ADDRESS is hexadecimal. MODES has `u`, `k`
// or both. A PATTERN is one of the letters below, then its text; those of loops come last. One that may be
// several is followed by its items: see settings/patterns.hpp. A FILE is two words: a path that opens it, and
// the path that it is known by. TABLES is a word for each of kTableVariables.
#pragma once
#include <cstddef>
#include <string_view>

#include "common/settings/settings.hpp"

namespace perfregion::plan {

inline constexpr std::string_view kHooks = "hooks";
inline constexpr std::string_view kPlaces = "places";
inline constexpr std::string_view kExplain = "explain";
inline constexpr std::string_view kEncodeEvent = "encode-event";
inline constexpr std::string_view kListEvents = "list-events";
inline constexpr std::string_view kFindTableEvent = "find-table-event";
inline constexpr std::string_view kListTableEvents = "list-table-events";

// What the tables' answers depend on. They are part of the request, and so of its key in the run's cache.
inline constexpr const char* kTableVariables[] = {variable::kEventTables, variable::kCpu, variable::kSysfs};

// For each layout::Origin. Upper case: the pattern is taken literally. See Match::literally.
inline constexpr std::string_view kPatternLetters = "-flo";

// Of --function, --lap and --loop together.
inline constexpr size_t kMaxPatterns = 4096;

}  // namespace perfregion::plan
