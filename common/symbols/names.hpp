// From a symbol to the names that people use.
#pragma once
#include <string_view>

#include "common/base/text.hpp"

namespace perfregion::symbols {

using Name = Text<2048>;

// A symbol without the suffixes that compilers give to clones, such as `.isra.0`.
struct Stem {
    std::string_view text;
    bool is_reshaped = false;  // its arguments may differ from the source's
    bool is_part = false;      // the function without its first checks
};
Stem split_suffix(std::string_view symbol);

// `f` for `f.cold` and `f.cold.1`; otherwise empty.
std::string_view owner_of_cold_part(std::string_view symbol);

inline bool looks_mangled(std::string_view symbol) {
    return symbol.starts_with("_Z") || symbol.starts_with("_R");
}

// Of a C function, or of what cannot be demangled, `full` and `name` are the stem itself.
struct Demangled {
    explicit Demangled(std::string_view stem);

    Name full;        // int ns::Box<long>::get[abi:v2]<int>(char) const
    Name name;        // ns::Box<long>::get<int>
    Name parameters;  // (char) const
};

// ns::Box::get. Rust's `<Type as Trait>::get` becomes Type::get.
Name without_templates(std::string_view name);
// ns::Box<long>::get
std::string_view without_last_template(std::string_view name);
// `get`, given a name without templates.
std::string_view last_component(std::string_view name);

// One spelling for comparing: no optional space, ABI tag or anonymous namespace, and `const` after its type.
Name canonical(std::string_view text);

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_word_character(char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

}  // namespace perfregion::symbols
