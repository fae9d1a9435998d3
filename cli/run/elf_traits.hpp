// What an executable's headers say about how it is loaded.
#pragma once
#include <optional>
#include <string>

namespace perfregion {

struct ElfTraits {
    bool is_32_bit = false;
    bool is_native = false;  // for our own architecture, so no emulator finds its loader elsewhere
    bool is_static = false;
    bool needs_shared_asan = false;
    bool needs_glibc = false;
    bool is_go = false;
    bool imports_markers = false;
    std::string loader;
};

// Nothing unless the file is an ELF executable.
std::optional<ElfTraits> read_elf_traits(int descriptor);

}  // namespace perfregion
