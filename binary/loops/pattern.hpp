// What a user writes to name a loop.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "binary/search/pattern.hpp"

namespace perfregion::binary {

// FILE:LINE or ADDRESS, then perhaps @LIBRARY.
class LoopPattern {
public:
    explicit LoopPattern(std::string_view text);

    // Why it names no loop in any program, with the fix; or empty.
    const std::string& problem() const { return problem_; }
    std::string_view text() const { return text_; }
    std::string region() const;

    std::optional<uint64_t> address() const { return place_.address(); }
    const std::string& file() const { return file_; }
    uint32_t line() const { return line_; }

    bool has_library() const { return !place_.library().empty(); }
    bool admits(std::string_view object_path) const { return problem_.empty() && place_.admits(object_path); }
    // Whether the path of a source file is the one given, or ends in it.
    bool names_file(std::string_view path) const;

private:
    std::string text_;
    Pattern place_;
    std::string file_;
    uint32_t line_ = 0;
    std::string problem_;
};

}  // namespace perfregion::binary
