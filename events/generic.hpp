// The names that perf has on every CPU: hardware, cache and software events, and raw codes.
#pragma once
#include "events/event.hpp"
#include "events/name_visitor.hpp"

namespace perfregion {

// Sets the counter's type and config. `name` has no modifiers.
bool encode_generic(std::string_view name, CounterSpec& counter);

// perf's primary name, or nothing for an encoding that has none.
EventName generic_name_of(const CounterSpec& counter);

layout::Nature nature_of(const CounterSpec& counter);

// With `aliases`, perf's other spellings too.
void for_each_generic_name(NameVisitor visit, bool aliases);

}  // namespace perfregion
