#include "preload/callers/imports.hpp"

#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "common/base/sys.hpp"
#include "preload/callers/loader.hpp"

namespace perfregion {
namespace {

uintptr_t dynamic_value(const link_map& library, int64_t tag) {
    const Elf64_Dyn* entry = library.l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag) ++entry;
    return entry->d_un.d_val;
}

// The loader adds the bias to these only where the dynamic section is writable.
template <class Table>
const Table* dynamic_table(const link_map& library, int64_t tag) {
    const uintptr_t value = dynamic_value(library, tag);
    return reinterpret_cast<const Table*>(value < library.l_addr ? value + library.l_addr : value);
}

bool overwrite(uintptr_t slot, uintptr_t value) {
    const uintptr_t page_size = getauxval(AT_PAGESZ);
    const uintptr_t page = slot & ~(page_size - 1);
    if (sys::call(SYS_mprotect, page, page_size, PROT_READ | PROT_WRITE) != 0) return false;
    *reinterpret_cast<uintptr_t*>(slot) = value;
    if (file_at(slot).has(page + page_size - 1, PT_GNU_RELRO))
        sys::call(SYS_mprotect, page, page_size, PROT_READ);
    return true;
}

}  // namespace

bool redirect_import(void* library, std::string_view name, uintptr_t replacement) {
    link_map* map = nullptr;
    if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) return false;
    const auto* symbols = dynamic_table<Elf64_Sym>(*map, DT_SYMTAB);
    const auto* names = dynamic_table<char>(*map, DT_STRTAB);
    const auto redirect_in = [&](int64_t table, int64_t size) {
        for (const Elf64_Rela& relocation : std::span(dynamic_table<Elf64_Rela>(*map, table),
                                                      dynamic_value(*map, size) / sizeof(Elf64_Rela))) {
            if (name == names + symbols[ELF64_R_SYM(relocation.r_info)].st_name &&
                !overwrite(map->l_addr + relocation.r_offset, replacement)) {
                return false;
            }
        }
        return true;
    };
    return redirect_in(DT_JMPREL, DT_PLTRELSZ) && redirect_in(DT_RELA, DT_RELASZ);
}

}  // namespace perfregion
