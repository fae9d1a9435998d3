#include "events/tables/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "common/base/strings.hpp"

namespace perfregion::tables {
namespace {

// The largest real file has under 3 MiB, and parsing can take fifty times a file's size.
constexpr uintmax_t kMostMebibytes = 16;

}  // namespace

std::runtime_error error_in(const fs::path& path, std::string_view complaint) {
    return std::runtime_error(fmt::format("{} {}", in_quotes(path.native()).view(), complaint));
}

std::runtime_error damage_in(const fs::path& file, std::string_view what) {
    return error_in(file, fmt::format("is damaged: {}; correct it, or get it again", what));
}

std::string read_text(const fs::path& file) {
    std::error_code error;
    const uintmax_t size = fs::file_size(file, error);
    if (error == std::errc::not_supported || error == std::errc::is_a_directory)
        throw error_in(file, "is not an ordinary file; move it away");
    if (error) throw error_in(file, "cannot be read: " + error.message());
    if (size > kMostMebibytes << 20)
        throw error_in(file, fmt::format("has over {} MiB; split it, or move it away", kMostMebibytes));
    std::string text(size, '\0');
    if (!std::ifstream(file).read(text.data(), static_cast<std::streamsize>(size)))
        throw error_in(file, fmt::format("cannot be read: {}", std::strerror(errno)));
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
    return text;
}

std::vector<fs::path> json_files_in(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const fs::path& file : fs::directory_iterator(folder)) {
        // Editors and macOS leave hidden files beside the real ones.
        const bool is_hidden = file.filename().native().starts_with('.');
        if (!is_hidden && equal_ignoring_case(file.extension().native(), ".json")) files.push_back(file);
    }
    std::ranges::sort(files);
    return files;
}

}  // namespace perfregion::tables
