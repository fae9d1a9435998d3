// perf's {a,b}:u, for events that are to be counted at the same moments.
#pragma once
#include <string_view>

#include "common/base/text.hpp"

namespace perfregion {

struct Braces {
    std::string_view members;  // a list
    Text<8> modifier;          // for each of them, with its colon
};

inline bool has_braces(std::string_view name) { return name.find_first_of("{}") != std::string_view::npos; }

Problem parse_braces(std::string_view name, Braces& braces);

}  // namespace perfregion
