#include "preload/regions/literals.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <sys/auxv.h>

#include <cstring>
#include <span>

#include "preload/regions/spelling.hpp"

namespace perfregion {
namespace {

std::span<const Elf64_Phdr> program_segments() {
    return {reinterpret_cast<const Elf64_Phdr*>(getauxval(AT_PHDR)), getauxval(AT_PHNUM)};
}

}  // namespace

// _dl_find_object takes no lock, and is safe in a signal handler.
bool is_literal(const char* name) {
    const Spelling spelling(name);
    if (spelling.has(trait::kLasting)) return true;
    const char* text = spelling.address();
    dl_find_object object;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled on success
    if (_dl_find_object(const_cast<char*>(text), &object) != 0) return false;
    const uintptr_t bias = object.dlfo_link_map->l_addr;
    const auto segments = [&]() -> std::span<const Elf64_Phdr> {
        // An executable with gaps is reported a segment at a time, so its start may be no ELF header.
        if (object.dlfo_link_map->l_prev == nullptr) return program_segments();
        const auto* header = static_cast<const Elf64_Ehdr*>(object.dlfo_map_start);
        if (std::memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_phoff > sizeof *header) return {};
        return {reinterpret_cast<const Elf64_Phdr*>(header + 1), header->e_phnum};
    }();
    for (const Elf64_Phdr& segment : segments) {
        const uintptr_t offset = reinterpret_cast<uintptr_t>(text) - bias - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && offset < segment.p_memsz) return (segment.p_flags & PF_W) == 0;
    }
    return false;
}

}  // namespace perfregion
