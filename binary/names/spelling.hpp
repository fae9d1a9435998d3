// Takes demangled names apart, and spells them in one way.
#pragma once
#include <string>
#include <string_view>

namespace perfregion::binary {

// Of `int ns::Box<long>::get[abi:v2]<int>(char) const`.
struct Signature {
    std::string name;        // ns::Box<long>::get<int>
    std::string parameters;  // (char) const
};
Signature split_signature(std::string_view text);

// Rust's <Type>::f as Type::f, and <Type as Trait>::f likewise if asked.
std::string without_impl_brackets(std::string_view name, bool drops_trait);
// ns::Box::get. Rust's `<Type as Trait>::get` becomes Type::get.
std::string without_templates(std::string_view name);
// ns::Box<long>::get
std::string_view without_last_template(std::string_view name);
// `get`, given a name without templates.
std::string_view last_component(std::string_view name);

// One spelling for comparing: no optional space, ABI tag or anonymous namespace, and `const` after its type.
std::string canonical(std::string_view text);

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_word_character(char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

}  // namespace perfregion::binary
