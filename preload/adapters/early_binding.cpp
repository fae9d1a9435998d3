#include "preload/adapters/early_binding.hpp"

#include <atomic>

#include "common/arch/hooks/patch_native.hpp"
#include "preload/patching/pages.hpp"

namespace perfregion {
namespace {

struct EarlyBinding {
    Text<32> name;
    uintptr_t function;
};

constinit EarlyBinding early_bindings[48]{};
std::atomic<size_t> early_count;

const EarlyBinding* early_binding_of(std::string_view name) {
    for (const EarlyBinding& binding : std::span(early_bindings, early_count)) {
        if (binding.name.view() == name) return &binding;
    }
    return nullptr;
}

}  // namespace

void bind_early(std::string_view name, uintptr_t function) {
    if (early_binding_of(name) != nullptr || early_count == std::size(early_bindings)) return;
    early_bindings[early_count] = {Text<32>(name), function};
    ++early_count;
}

void bind_slots_of(const Loaded& user) {
    const patching::Dynamic dynamic = user.dynamic();
    OldEditor editor(user);
    dynamic.for_each_relocation([&](const Elf64_Rela& relocation) {
        if (ELF64_R_TYPE(relocation.r_info) != native::kJumpSlot) return;
        const auto& slot = *reinterpret_cast<const uintptr_t*>(user.bias + relocation.r_offset);
        if (user.segment_at(slot) == nullptr) return;  // it is bound
        if (const EarlyBinding* binding = early_binding_of(dynamic.name_of(relocation)))
            editor.set(slot, binding->function);
    });
}

bool has_early_bindings() { return early_count != 0; }

}  // namespace perfregion
