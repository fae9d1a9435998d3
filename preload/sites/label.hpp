// What follows a function's name in a region of --split: its argument, in brackets.
#pragma once
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace perfregion {

inline constexpr size_t kMaxSplitText = 200;
inline constexpr std::string_view kOtherLabel = "[other]";

// Scratch, kept off the program's stack. A result lasts until the next.
class LabelWriter {
public:
    std::string_view of_integer(uint64_t value, bool is_signed);
    std::string_view of_text_at(uintptr_t address, int thread_id);

private:
    std::string_view in_brackets(std::initializer_list<std::string_view> parts);

    char peeked_[kMaxSplitText + 1];
    char label_[kMaxSplitText + sizeof "[...]"];
};

}  // namespace perfregion
