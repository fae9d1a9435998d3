#include "preload/patching/redirect.hpp"

#include <algorithm>

#include "preload/objects/editor.hpp"
#include "preload/support/memory.hpp"

namespace perfregion {
namespace {

// One of the names of a function that has moved.
struct Moved {
    std::string_view name;
    const Redirection* redirection;
};

const Redirection* redirection_of(std::span<const Redirection> redirections, uint64_t symbol_value) {
    const auto found = std::ranges::lower_bound(redirections, symbol_value, {}, &Redirection::symbol_value);
    return found != redirections.end() && found->symbol_value == symbol_value ? &*found : nullptr;
}

const Redirection* redirection_of(std::span<const Redirection> redirections, const Elf64_Sym& symbol) {
    const bool is_code = symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) != STT_TLS;
    return is_code ? redirection_of(redirections, symbol.st_value) : nullptr;
}

uintptr_t bound_to_of(const Moved& moved) { return moved.redirection->bound_to; }

// IFUNCs share implementations, as memcpy and memmove do, so a slot's value alone does not tell.
uintptr_t new_value_by_name(std::span<const Moved> all, const Import& import) {
    auto moved = std::ranges::lower_bound(all, import.value, {}, bound_to_of);
    for (; moved != all.end() && bound_to_of(*moved) == import.value; ++moved) {
        if (moved->name == import.name) return moved->redirection->thunk;
    }
    return 0;
}

bool rebind(const LoadedObject& user, const LoadedObject& definer, std::span<const Redirection> redirections,
            std::span<const Moved> moved) {
    return rewrite_imports(user, [&](const Import& import) -> uintptr_t {
        if (import.relocation_type != arch::kIndirectRelative) return new_value_by_name(moved, import);
        const Redirection* own = &user == &definer ? redirection_of(redirections, import.addend) : nullptr;
        return own != nullptr && own->bound_to == import.value ? own->thunk : 0;
    });
}

// Fills `moved`, which has room for all.
bool move_symbols(const LoadedObject& definer, std::span<const Redirection> redirections, Moved* moved) {
    const elf::Dynamic dynamic = definer.dynamic();
    Editor editor(definer);
    for (const Elf64_Sym& symbol : dynamic.symbols()) {
        const Redirection* redirection = redirection_of(redirections, symbol);
        if (redirection == nullptr) continue;
        *moved++ = {dynamic.name_of(symbol), redirection};
        if (!editor.set<uint8_t>(symbol.st_info, ELF64_ST_INFO(ELF64_ST_BIND(symbol.st_info), STT_FUNC)) ||
            !editor.set<uint64_t>(symbol.st_value, redirection->thunk - definer.bias)) {
            return false;
        }
    }
    return true;
}

}  // namespace

bool redirect(const LoadedObject& definer, std::span<const Redirection> redirections) {
    if (redirections.empty()) return true;
    const size_t names = std::ranges::count_if(definer.dynamic().symbols(), [&](const Elf64_Sym& symbol) {
        return redirection_of(redirections, symbol) != nullptr;
    });
    Arena arena{};
    const std::span moved(arena.make_array<Moved>(names), names);
    const bool has_moved = moved.data() != nullptr && move_symbols(definer, redirections, moved.data());
    bool written = has_moved;
    if (has_moved) std::ranges::sort(moved, {}, bound_to_of);
    // Only an object that was loaded with it, or later, can be bound to it.
    for (const LoadedObject* user : loaded_objects()) {
        if (has_moved && !user->is_ours && user->generation >= definer.generation)
            written &= rebind(*user, definer, redirections, moved);
    }
    arena.release();
    return written;
}

}  // namespace perfregion
