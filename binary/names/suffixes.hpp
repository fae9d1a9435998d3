// The suffixes that compilers add to the symbols of a function's clones and parts.
#pragma once
#include <string_view>

namespace perfregion::binary {

// A symbol without the suffixes that compilers give to clones, such as `.isra.0`.
struct Stem {
    std::string_view text;
    bool is_reshaped = false;  // its arguments may differ from the source's
    bool is_part = false;      // the function without its first checks
};
Stem split_suffix(std::string_view symbol);

// `f` for `f.cold` and `f.cold.1`; otherwise empty.
std::string_view owner_of_cold_part(std::string_view symbol);

}  // namespace perfregion::binary
