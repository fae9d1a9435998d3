// Rust's two manglings: the legacy one, which looks like C++'s, and v0.
#pragma once
#include <optional>

#include "common/symbols/names.hpp"

namespace perfregion::symbols {

struct RustName {
    Name path;
    std::string_view hash;  // legacy only
};

// Nothing if the symbol is not Rust's, or is damaged.
std::optional<RustName> demangle_rust(std::string_view symbol);

// `encoded` follows the `_R`. Lifetimes are left out, and identifiers outside ASCII stay in Punycode.
bool demangle_rust_v0(std::string_view encoded, Name& path);

}  // namespace perfregion::symbols
