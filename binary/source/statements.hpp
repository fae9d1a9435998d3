// The loop statements of a source file, by a reading that knows only brackets, comments and quotes.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace perfregion::binary {

struct Lines {
    uint32_t first = 0;
    uint32_t last = 0;

    bool has(uint32_t line) const { return line >= first && line <= last; }
    uint32_t count() const { return last - first + 1; }
};

struct LoopStatement {
    Lines lines;
    Lines condition;
    bool has_bound = false;   // its condition compares, or goes over a range
    bool is_endless = false;  // it has no condition, or a constant
    bool is_goto = false;     // from a label to the last goto back to it
};

// By first line. None for a language other than C, C++ and Rust, as the file's name tells.
std::optional<std::vector<LoopStatement>> loop_statements(std::string_view file_name, std::string_view text);

}  // namespace perfregion::binary
