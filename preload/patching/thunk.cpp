#include "preload/patching/thunk.hpp"

#include "common/arch/hooks/patch_native.hpp"
#include "preload/patching/pages.hpp"
#include "preload/sites/hooks.hpp"

namespace perfregion {

// Each has a page, since one that threads may be running in cannot be made writable again.
uintptr_t new_thunk(const Hook& wanted) {
    Hook* hook = new_hook(Origin::function, wanted.name);
    if (hook == nullptr) return 0;
    hook->original = wanted.original;
    hook->counts_one = wanted.counts_one;
    hook->heard_up_to = wanted.heard_up_to;
    hook->edit = wanted.edit;

    const std::span<uint8_t> code = map_anywhere(1);
    if (code.empty()) return 0;
    const auto thunk = reinterpret_cast<uintptr_t>(code.data());
    arch::Emitter out(code, thunk);
    native::emit_thunk(out, reinterpret_cast<uintptr_t>(hook),
                       reinterpret_cast<uintptr_t>(perfregion_hook_entry));
    return seal(code) ? thunk : (unmap(code), 0);
}

}  // namespace perfregion
