#include "preload/patching/thunk.hpp"

#include "common/arch/hooks/code.hpp"
#include "preload/patching/code_memory.hpp"
#include "preload/sites/hooks.hpp"
#include "preload/support/simulation.hpp"

namespace perfregion {

// Each has a page, since one that threads may be running in cannot be made writable again.
uintptr_t new_thunk(const Hook& wanted) {
    Hook* hook = new_hook(Origin::function, wanted.name);
    if (hook == nullptr) return 0;
    hook->original = wanted.original;
    hook->heard_up_to = wanted.heard_up_to;
    hook->edit = wanted.edit;

    const std::span<uint8_t> code = map_code_anywhere(sizeof(arch::Thunk));
    if (code.empty()) return 0;
    *reinterpret_cast<arch::Thunk*>(code.data()) =
        arch::thunk_to(reinterpret_cast<uintptr_t>(perfregion_hook_entry), reinterpret_cast<uintptr_t>(hook));
    name_thunk(reinterpret_cast<uintptr_t>(code.data()), wanted.original);
    if (seal(code)) return reinterpret_cast<uintptr_t>(code.data());
    unmap_code(code);
    return 0;
}

}  // namespace perfregion
