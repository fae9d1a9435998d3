#include "preload/patching/got.hpp"

#include "common/arch/hooks/patch_native.hpp"

namespace perfregion {
namespace {

// IFUNCs share implementations, as memcpy and memmove do, so a slot's value alone does not tell.
bool rebind(const Loaded& user, bool is_definer, const symbols::List<std::string_view>& names,
            const Redirection& redirection) {
    const patching::Dynamic dynamic = user.dynamic();
    OldEditor editor(user);
    bool written = true;
    dynamic.for_each_relocation([&](const Elf64_Rela& relocation) {
        const uint32_t type = ELF64_R_TYPE(relocation.r_info);
        const bool by_name =
            type == native::kJumpSlot || type == native::kGlobalData || type == native::kAbsolute;
        const bool by_resolver = is_definer && type == native::kIndirectRelative &&
                                 static_cast<uint64_t>(relocation.r_addend) == redirection.symbol_value;
        if (!by_name && !by_resolver) return;
        const uintptr_t slot = user.bias + relocation.r_offset;
        if (arch::load<uintptr_t>({reinterpret_cast<const uint8_t*>(slot), 8}) != redirection.bound_to)
            return;
        if (by_name && std::find(names.begin(), names.end(), dynamic.name_of(relocation)) == names.end())
            return;
        written &= editor.write(slot, {reinterpret_cast<const uint8_t*>(&redirection.thunk), 8});
    });
    return written;
}

bool move_symbols(const Loaded& definer, const Redirection& redirection,
                  symbols::List<std::string_view>& names) {
    const patching::Dynamic dynamic = definer.dynamic();
    OldEditor editor(definer);
    for (const Elf64_Sym& symbol : dynamic.symbols()) {
        if (symbol.st_value != redirection.symbol_value || symbol.st_shndx == SHN_UNDEF ||
            ELF64_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        names.add(dynamic.name_of(symbol));
        if (!editor.set<uint8_t>(symbol.st_info, ELF64_ST_INFO(ELF64_ST_BIND(symbol.st_info), STT_FUNC)) ||
            !editor.set<uint64_t>(symbol.st_value, redirection.thunk - definer.bias))
            return false;
    }
    return true;
}

}  // namespace

bool redirect(const Loaded& definer, std::span<const Loaded> users, const Redirection& redirection) {
    symbols::List<std::string_view> names;
    if (!move_symbols(definer, redirection, names)) return false;
    bool written = true;
    for (const Loaded& user : users) {
        if (user.is_new && !user.is_ours) written &= rebind(user, &user == &definer, names, redirection);
    }
    return written;
}

}  // namespace perfregion
