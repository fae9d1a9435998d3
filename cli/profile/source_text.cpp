#include "cli/profile/source_text.hpp"

#include <filesystem>
#include <fstream>

namespace perfregion {

std::vector<std::string> source_lines(const std::string& file) {
    constexpr uintmax_t kLargestFile = 64 << 20;
    constexpr size_t kLongestLine = 300;
    constexpr size_t kTabWidth = 4;
    std::vector<std::string> lines;
    if (std::error_code error; std::filesystem::file_size(file, error) > kLargestFile || error) return lines;
    std::ifstream stream(file, std::ios::binary);
    for (std::string line; std::getline(stream, line);) {
        std::string& text = lines.emplace_back();
        for (const char byte : line.substr(0, std::min(kLongestLine, line.find_last_not_of(" \t\r") + 1))) {
            text.append(byte == '\t' ? kTabWidth - text.size() % kTabWidth : 1, byte == '\t' ? ' ' : byte);
        }
    }
    return lines;
}

}  // namespace perfregion
