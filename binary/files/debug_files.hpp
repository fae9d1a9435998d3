// Where the symbols and the debug information of a stripped file are kept.
#pragma once
#include <optional>

#include "binary/files/elf_file.hpp"

namespace perfregion::binary {

// By build id, in the system's folder and in debuginfod's cache. Nothing is downloaded.
std::optional<ElfFile> find_by_build_id(std::span<const uint8_t> id);

// By build id, then by .gnu_debuglink, where gdb looks on this machine. Nothing if there is none that fits.
std::optional<ElfFile> find_debug_file(const ElfFile& file, const std::string& path);

}  // namespace perfregion::binary
