#include "binary/loops/pattern.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "binary/names/quoted.hpp"
#include "common/base/strings.hpp"
#include "common/recording/origins.hpp"

namespace perfregion::binary {
namespace {

constexpr std::string_view kRegionPrefix = layout::traits_of(layout::Origin::loop).prefix;

// People paste a region's name.
std::string_view without_prefix(std::string_view text) {
    if (!text.starts_with(kRegionPrefix)) return text;
    const std::string_view rest = text.substr(kRegionPrefix.size());
    return parse_unsigned(rest) ? text : rest;
}

// Takes `:NUMBER` off the end.
std::optional<uint64_t> take_last_number(std::string_view& text) {
    const size_t colon = text.rfind(':');
    if (colon == std::string_view::npos) return std::nullopt;
    const auto number = parse_unsigned(trimmed(text.substr(colon + 1)));
    if (number) text = trimmed(text.substr(0, colon));
    return number;
}

// So that a file's name, which may have colons and an @, is not taken for a library's.
std::string with_library(std::string_view text) {
    const size_t at = text.rfind('@');
    const bool has_library = at != std::string_view::npos && text.find(':', at) == std::string_view::npos;
    return std::string(text) + (has_library ? "" : "@");
}

}  // namespace

LoopPattern::LoopPattern(std::string_view text) : text_(text), place_(with_library(without_prefix(text))) {
    if (address()) return;
    // A compiler's message has a column too, and a colon at the end.
    std::string_view file = place_.name();
    if (file.ends_with(':')) file.remove_suffix(1);
    std::optional<uint64_t> line = take_last_number(file);
    if (const auto before_column = line ? take_last_number(file) : std::nullopt) line = before_column;
    if (!line || *line == 0 || *line > UINT32_MAX || file.empty()) {
        problem_ = fmt::format(
            "{} names no loop: write FILE:LINE, as in join.cpp:142, or an address, as in 0x1a58@app; "
            "`perfregion functions --loops` lists them",
            in_message(text));
        return;
    }
    line_ = static_cast<uint32_t>(*line);
    file_ = std::filesystem::path(file).lexically_normal();
    while (file_.starts_with("../")) file_.erase(0, 3);
}

std::string LoopPattern::region() const { return fmt::format("{}{}", kRegionPrefix, without_prefix(text_)); }

bool LoopPattern::names_file(std::string_view path) const {
    if (file_.empty() || !path.ends_with(file_)) return false;
    return path.size() == file_.size() || path[path.size() - file_.size() - 1] == '/';
}

}  // namespace perfregion::binary
