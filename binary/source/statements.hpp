// The loop statements of a source file, by a reading that knows only brackets, comments and quotes.
#pragma once
#include <cstdint>
#include <optional>
#include <set>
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
    bool is_openmp = false;   // a directive shares it out, so that its condition has no code of its own
};

struct Statements {
    std::vector<LoopStatement> loops;  // by first line
    std::set<uint32_t> openmp_lines;   // of the directives
};

// None for a language other than C, C++ and Rust, as the file's name tells.
std::optional<Statements> statements_of(std::string_view file_name, std::string_view text);

}  // namespace perfregion::binary
