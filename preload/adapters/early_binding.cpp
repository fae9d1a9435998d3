#include "preload/adapters/early_binding.hpp"

#include <atomic>

#include "preload/objects/editor.hpp"

namespace perfregion {
namespace {

struct EarlyBinding {
    Text<32> name;
    uintptr_t function;
};

constinit EarlyBinding early_bindings[48]{};
std::atomic<size_t> early_count;

const EarlyBinding* early_binding_of(std::string_view name) {
    for (const EarlyBinding& binding : std::span(early_bindings, early_count.load())) {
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

void bind_slots_of(const LoadedObject& user) {
    rewrite_imports(user, [&](const Import& import) -> uintptr_t {
        // A lazy slot points into its own object until it is bound.
        if (import.relocation_type != arch::kJumpSlot || user.segment_at(import.value) == nullptr) return 0;
        const EarlyBinding* binding = early_binding_of(import.name);
        return binding != nullptr ? binding->function : 0;
    });
}

size_t early_binding_count() { return early_count; }

}  // namespace perfregion
