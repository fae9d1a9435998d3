// Values that are one of a few words. Case and the spaces around them do not matter.
#pragma once
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "common/base/text.hpp"

namespace perfregion {

// `words` are divided by spaces.
bool is_among(std::string_view word, std::string_view words);

// 1, true, yes or on; 0, false, no or off.
std::optional<bool> boolean_of(std::string_view text);
std::optional<bool> parse_boolean(std::string_view text, Problem& problem);

// The index of the name. `what` is for the message, as in "unknown mode".
std::optional<size_t> parse_choice(std::string_view text, std::string_view what,
                                   std::span<const std::string_view> names, Problem& problem);

// What to tell someone who uses another tool's word.
struct Hint {
    std::string_view words;  // divided by spaces
    std::string_view answer;
};

// Empty if there is none.
std::string_view hint_for(std::string_view word, std::span<const Hint> hints);

}  // namespace perfregion
