#include "cli/report/saved/saved_file.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <stdexcept>
#include <system_error>

namespace perfregion::saved {
namespace {

constexpr size_t kLargestFile = size_t{1} << 30;

void append_utf8(std::string& text, char32_t point) {
    constexpr std::array<char32_t, 4> kLeads{0, 0xc0, 0xe0, 0xf0};
    const int tail = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    text += static_cast<char>(kLeads.at(tail) | point >> (6 * tail));
    for (int i = tail; i-- > 0;) text += static_cast<char>(0x80 | (point >> (6 * i) & 0x3f));
}

// A lone surrogate becomes bytes that the parser refuses.
std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit_at = [&](size_t at) -> char32_t {
        if (at + 1 >= bytes.size()) return 0;
        return static_cast<uint8_t>(bytes[at + (big_endian ? 0 : 1)]) << 8 |
               static_cast<uint8_t>(bytes[at + (big_endian ? 1 : 0)]);
    };
    std::string text;
    for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
        char32_t point = unit_at(at);
        if ((point & 0xfc00) == 0xd800 && (unit_at(at + 2) & 0xfc00) == 0xdc00) {
            at += 2;
            point = 0x10000 + ((point & 0x3ff) << 10 | (unit_at(at) & 0x3ff));
        }
        append_utf8(text, point);
    }
    return text;
}

[[noreturn]] void refuse_size(const std::string& file) {
    throw std::runtime_error(file + " is larger than 1 GiB: save the report of a run without --series");
}

}  // namespace

std::string decoded(std::string bytes) {
    if (bytes.size() < 2) return bytes;
    if (bytes.starts_with("\xfe\xff") || bytes[0] == 0) return from_utf16(bytes, true);
    if (bytes.starts_with("\xff\xfe") || bytes[1] == 0) return from_utf16(bytes, false);
    return bytes;
}

Report read_report(const std::string& file) {
    const auto close = [](FILE* stream) { std::fclose(stream); };
    const std::unique_ptr<FILE, decltype(close)> stream(std::fopen(file.c_str(), "rb"));
    if (!stream) throw std::system_error(errno, std::generic_category(), "cannot open " + file);
    std::error_code no_size;
    if (std::filesystem::file_size(file, no_size) > kLargestFile && !no_size) refuse_size(file);

    std::string bytes;
    std::array<char, 65536> piece{};
    while (const size_t size = std::fread(piece.data(), 1, piece.size(), stream.get())) {
        if (bytes.size() + size > kLargestFile) refuse_size(file);
        bytes.append(piece.data(), size);
    }
    if (std::ferror(stream.get()) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot read " + file);
    return parse_report(decoded(std::move(bytes)), file);
}

}  // namespace perfregion::saved
