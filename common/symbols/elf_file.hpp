// An ELF file's sections, and the separate file that holds its debug information.
#pragma once
#include <cstdint>
#include <span>
#include <string_view>

#include "common/base/text.hpp"
#include "common/symbols/libraries.hpp"

namespace perfregion::symbols {

// Maps the file and keeps no descriptor. Null, with the problem, unless it is for this architecture.
Elf* open_elf(const char* path, Problem& problem);
std::span<const uint8_t> image_of(Elf* elf);

struct Section {
    Elf* elf = nullptr;
    Elf_Scn* handle = nullptr;
    const Elf64_Shdr* header = nullptr;

    explicit operator bool() const { return header != nullptr; }
    // Empty if the section is missing or damaged.
    template <class T>
    std::span<const T> items() const {
        const Elf_Data* data = *this ? libelf()->elf_getdata(handle, nullptr) : nullptr;
        if (data == nullptr || data->d_buf == nullptr) return {};
        return {static_cast<const T*>(data->d_buf), data->d_size / sizeof(T)};
    }
    // The string table that it refers to: empty, or ending in NUL.
    std::span<const char> strings() const;
    Section next() const;
};

inline Section first_section(Elf* elf) { return Section{elf}.next(); }
Section section_of_type(Elf* elf, uint32_t type);
Section section_named(Elf* elf, std::string_view name);

std::span<const uint8_t> build_id_of(Elf* elf);

// By build id, then by .gnu_debuglink, where gdb looks on this machine. Null if there is none that fits.
Elf* open_debug_file(Elf* elf, const char* path);

}  // namespace perfregion::symbols
