// Compressed parts of a file that libelf does not unpack.
#pragma once
#include <optional>

#include "binary/files/elf_file.hpp"

namespace perfregion::binary {

// MiniDebugInfo: a file with a symbol table, in .gnu_debugdata. Nothing if there is none, or if it is
// damaged.
std::optional<ElfFile> embedded_symbols(const ElfFile& file);

// A copy with its zstd-compressed sections unpacked, which libelf does by itself only from 0.189 on. Nothing
// if there is no need, or if they are damaged.
std::optional<ElfFile> with_zstd_unpacked(const ElfFile& file);

}  // namespace perfregion::binary
