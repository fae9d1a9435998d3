#include "preload/patching/inventory.hpp"

#include <new>

#include "common/base/strings.hpp"
#include "preload/patching/pages.hpp"
#include "preload/sites/hooks.hpp"

namespace perfregion {
namespace {

// An owner is known by the address of its mark.
struct OwnedHook {
    uintptr_t owner;  // 0: free
    Hook* hook;
};
struct OwnedThunks {
    uintptr_t owner;
    std::span<uint8_t> memory;
};
struct Inventory {
    symbols::List<OwnedHook> hooks;
    symbols::List<OwnedThunks> thunks;
    size_t free_hooks = 0;
    size_t cursor = 0;  // hooks are asked for in the same order each time
};

// Never destroyed: destructors may still load libraries.
Inventory& inventory() {
    alignas(Inventory) static char storage[sizeof(Inventory)];
    static Inventory* made = nullptr;
    return *(made != nullptr ? made : made = new (storage) Inventory);
}

}  // namespace

Hook* hook_for(const Loaded& object, Origin origin, std::string_view function) {
    Inventory& all = inventory();
    const std::string_view prefix = origin == Origin::lap ? "lap:" : "";
    for (size_t tried = 0; all.free_hooks != 0 && tried < all.hooks.size(); ++tried) {
        OwnedHook& old = all.hooks[all.cursor++ % all.hooks.size()];
        if (old.owner != 0 || old.hook->origin != origin ||
            after_chars(old.hook->name, prefix.size()) != function)
            continue;
        old.owner = object.mark_address();
        --all.free_hooks;
        return old.hook;
    }
    const char* name = keep_text(prefix, function);
    Hook* hook = name != nullptr ? new_hook(origin, name) : nullptr;
    if (hook != nullptr) all.hooks.add({object.mark_address(), hook});
    return hook;
}

void keep_thunks(const Loaded& object, std::span<uint8_t> thunks) {
    inventory().thunks.add({object.mark_address(), thunks});
}

void release_unloaded(std::span<const Loaded> objects) {
    Inventory& all = inventory();
    const auto release_if_gone = [&](const OwnedThunks& thunks) {
        const auto is_owner = [&](const Loaded& object) {
            return object.mark_address() == thunks.owner && object.is_marked();
        };
        if (std::ranges::any_of(objects, is_owner)) return false;
        unmap(thunks.memory);
        for (OwnedHook& hook : all.hooks) {
            if (hook.owner == thunks.owner) hook.owner = 0, ++all.free_hooks;
        }
        return true;
    };
    all.thunks.shrink_to(std::remove_if(all.thunks.begin(), all.thunks.end(), release_if_gone) -
                         all.thunks.begin());
}

}  // namespace perfregion
