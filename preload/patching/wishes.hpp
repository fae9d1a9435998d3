// From the user's patterns to the hooks of one object.
#pragma once
#include "common/settings/settings.hpp"
#include "common/symbols/pattern.hpp"
#include "preload/patching/loaded.hpp"
#include "preload/sites/hook.hpp"

namespace perfregion {

struct Wish {
    symbols::Pattern pattern;
    Origin origin;
    bool has_matched;
};

// Hooks what the patterns name in `loaded`, which is one of `all`, and notes what it would not.
void hook_object(const Loaded& loaded, std::span<const Loaded> all, std::span<Wish> wishes, OpsSource ops);

}  // namespace perfregion
