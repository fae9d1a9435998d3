#include "preload/sites/hooks.hpp"

#include <algorithm>
#include <string_view>

namespace perfregion {

Hook hooks[kMaxHooks];

namespace {

uint32_t hook_count = kOrigins;  // calibration has one for each origin
const char* lap_names[kMaxLaps];

}  // namespace

bool has_hooks() { return hook_count > kOrigins; }

Hook* new_hook(Origin origin, const char* name) {
    if (hook_count == kMaxHooks) return nullptr;
    const char** lap = lap_names;
    if (traits_of(origin).ends_at_next_begin) {
        lap = std::find_if(lap_names, std::end(lap_names), [&](const char* known) {
            return known == nullptr || std::string_view(known) == name;
        });
        if (lap == std::end(lap_names)) return nullptr;
        *lap = name;
    }
    Hook& hook = hooks[hook_count++];
    hook.name = name;
    hook.key = uint64_t{hook_count} << 48 | hook_count;
    hook.origin = origin;
    hook.prelude = usual_prelude(origin);
    hook.lap_number = static_cast<uint8_t>(lap - lap_names);
    return &hook;
}

}  // namespace perfregion
