#include "binary/files/debug_files.hpp"

#include <elfutils/libdwelf.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>

namespace perfregion::binary {
namespace {

const std::string kDebugRoot = "/usr/lib/debug";

std::vector<std::string> paths_by_build_id(std::span<const uint8_t> id) {
    if (id.empty()) return {};
    std::string digits;
    for (const uint8_t byte : id) digits += fmt::format("{:02x}", byte);
    return {fmt::format("{}/.build-id/{}/{}.debug", kDebugRoot, digits.substr(0, 2), digits.substr(2))};
}

// The symbols of another build would have us patch the middle of an instruction.
std::optional<ElfFile> open_if_same_build(const std::string& path, std::span<const uint8_t> id,
                                          uint32_t crc) try {
    if (access(path.c_str(), F_OK) != 0)
        return std::nullopt;  // the usual case, and a first exception is slow
    ElfFile found(path, path);
    const bool is_same = id.empty() ? crc32_z(0, found.image().data(), found.image().size()) == crc
                                    : std::ranges::equal(id, found.build_id());
    if (is_same && found.is_64_bit() && found.section_of_type(SHT_SYMTAB)) return found;
    return std::nullopt;
} catch (const Unreadable&) {
    return std::nullopt;
}

}  // namespace

std::optional<ElfFile> find_debug_file(const ElfFile& file, const std::string& path) {
    const auto id = file.build_id();
    std::vector<std::string> paths = paths_by_build_id(id);
    GElf_Word crc = 0;
    if (const char* name = dwelf_elf_gnu_debuglink(file.handle(), &crc)) {
        std::string folder = file.real_path();
        if (folder.empty()) folder = path;
        folder.resize(folder.rfind('/') + 1);
        paths.insert(paths.end(), {folder + name, folder + ".debug/" + name, kDebugRoot + folder + name});
    }
    for (const std::string& candidate : paths) {
        if (auto found = open_if_same_build(candidate, id, crc)) return found;
    }
    return std::nullopt;
}

}  // namespace perfregion::binary
