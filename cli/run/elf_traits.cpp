#include "cli/run/elf_traits.hpp"

#include "binary/files/elf_file.hpp"

extern "C" const Elf64_Ehdr __ehdr_start;  // the linker's name for our own header

namespace perfregion {

// How a program loads is read from its segments, since it needs no section headers.
std::optional<ElfTraits> read_elf_traits(int descriptor) try {
    const binary::ElfFile file(descriptor);
    if (file.header().e_type != ET_EXEC && file.header().e_type != ET_DYN) return std::nullopt;

    const elf::Dynamic dynamic = file.dynamic();
    ElfTraits traits;
    traits.is_32_bit = !file.is_64_bit();
    traits.is_native = file.header().e_machine == __ehdr_start.e_machine;
    traits.loader = file.interpreter();
    // The loader itself, run as a program, names no loader either; but it has a soname.
    traits.is_static = traits.loader.empty() && dynamic.soname().empty();
    dynamic.for_each_needed([&](std::string_view library) {
        traits.needs_shared_asan |= library.starts_with("libasan.so");
        traits.needs_glibc |= library.starts_with("libc.so.6");
    });
    traits.imports_markers = std::ranges::any_of(dynamic.symbols(), [&](const Elf64_Sym& symbol) {
        return dynamic.name_of(symbol).starts_with("perfregion_abi_v");
    });
    traits.is_go = binary::is_go(file);
    return traits;
} catch (const binary::Unreadable&) {
    return std::nullopt;
}

}  // namespace perfregion
