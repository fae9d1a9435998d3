#include "binary/files/debug_files.hpp"

#include <elfutils/libdwelf.h>
#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>

namespace perfregion::binary {
namespace {

constexpr const char* kDebugRoot = "/usr/lib/debug";

// As libdebuginfod chooses among them.
std::vector<std::string> debuginfod_caches() {
    if (const char* chosen = std::getenv("DEBUGINFOD_CACHE_PATH")) return {chosen};
    const char* home = std::getenv("HOME");
    const char* caches = std::getenv("XDG_CACHE_HOME");
    std::vector<std::string> folders;
    if (home != nullptr) folders.push_back(fmt::format("{}/.debuginfod_client_cache", home));
    if (caches != nullptr) folders.push_back(fmt::format("{}/debuginfod_client", caches));
    if (home != nullptr) folders.push_back(fmt::format("{}/.cache/debuginfod_client", home));
    return folders;
}

std::vector<std::string> paths_by_build_id(std::span<const uint8_t> id) {
    if (id.empty()) return {};
    std::string digits;
    for (const uint8_t byte : id) digits += fmt::format("{:02x}", byte);
    std::vector paths{
        fmt::format("{}/.build-id/{}/{}.debug", kDebugRoot, digits.substr(0, 2), digits.substr(2))};
    for (const std::string& cache : debuginfod_caches())
        paths.push_back(fmt::format("{}/{}/debuginfo", cache, digits));
    return paths;
}

// The symbols of another build would have us patch the middle of an instruction.
std::optional<ElfFile> open_if_same_build(const std::string& path, std::span<const uint8_t> id,
                                          uint32_t crc) try {
    if (access(path.c_str(), F_OK) != 0)
        return std::nullopt;  // the usual case, and a first exception is slow
    ElfFile found(path, path);
    const bool is_same = id.empty() ? crc32_z(0, found.image().data(), found.image().size()) == crc
                                    : std::ranges::equal(id, found.build_id());
    if (is_same && found.is_64_bit()) return found;
    return std::nullopt;
} catch (const Unreadable&) {
    return std::nullopt;
}

}  // namespace

std::optional<ElfFile> find_by_build_id(std::span<const uint8_t> id) {
    for (const std::string& path : paths_by_build_id(id)) {
        if (auto found = open_if_same_build(path, id, 0)) return found;
    }
    return std::nullopt;
}

std::optional<ElfFile> find_debug_file(const ElfFile& file, const std::string& path) {
    const auto id = file.build_id();
    if (auto found = find_by_build_id(id)) return found;
    GElf_Word crc = 0;
    const char* name = dwelf_elf_gnu_debuglink(file.handle(), &crc);
    if (name == nullptr) return std::nullopt;
    const std::string real_path = file.real_path();
    std::string folder = real_path.empty() ? path : real_path;
    folder.resize(folder.rfind('/') + 1);
    for (const std::string& candidate :
         {folder + name, folder + ".debug/" + name, kDebugRoot + folder + name}) {
        if (candidate == real_path) continue;  // the link may have the file's own name
        if (auto found = open_if_same_build(candidate, id, crc)) return found;
    }
    return std::nullopt;
}

}  // namespace perfregion::binary
