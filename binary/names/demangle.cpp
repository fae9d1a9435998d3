#include "binary/names/demangle.hpp"

#define HAVE_DECL_BASENAME 1  // or libiberty declares one that clashes with glibc's
#include <libiberty/demangle.h>

#include <optional>
#include <stdexcept>

#include "binary/names/spelling.hpp"
#include "common/base/strings.hpp"

namespace perfregion::binary {
namespace {

// The demangler takes some 100 bytes of stack for each character of a symbol.
constexpr size_t kLongestSymbol = size_t{1} << 15;
// A symbol refers back to its own parts, so its text can double with every few characters.
constexpr size_t kLongestText = size_t{1} << 20;

using Demangler = int (*)(const char*, int, demangle_callbackref, void*);

// These entry points keep their state on the stack, so an exception may pass through them.
std::optional<std::string> text_from(Demangler demangler, std::string_view symbol, int options) try {
    if (symbol.size() > kLongestSymbol) return std::nullopt;
    const auto append = [](const char* piece, size_t size, void* to) {
        if (static_cast<std::string*>(to)->append(piece, size).size() > kLongestText)
            throw std::length_error("name");
    };
    std::string text;
    if (demangler(std::string(symbol).c_str(), options, append, &text) == 0) return std::nullopt;
    return text;
} catch (const std::length_error&) {
    return std::nullopt;
}

// `h` and 16 digits, which end a path in Rust's legacy mangling and tell it from C++. Empty if there is none.
std::string_view legacy_hash_of(std::string_view symbol) {
    constexpr size_t kSize = 17;
    const size_t at = symbol.rfind("17h");
    if (!symbol.starts_with("_ZN") || at == std::string_view::npos) return {};
    const std::string_view hash = symbol.substr(at + 2, kSize);
    const std::string_view rest = after_chars(symbol, at + 2 + kSize);
    const bool is_last = rest == "E" || rest.starts_with("E.");
    return is_last && parse_unsigned(hash.substr(1), 16) ? hash : std::string_view();
}

bool demangle_rust(std::string_view stem, Demangled& result) {
    const std::string_view hash = legacy_hash_of(stem);
    if (hash.empty() && !stem.starts_with("_R")) return false;
    const auto path = text_from(rust_demangle_callback, stem, DMGL_NO_OPTS);
    if (!path) return false;
    result.full = *path;
    if (!hash.empty()) result.full.append("::").append(hash);
    result.name = without_impl_brackets(*path, false);
    return true;
}

bool demangle_cxx(std::string_view stem, Demangled& result) {
    if (!stem.starts_with("_Z")) return false;
    // What is left after a dot is a function of its own, such as OpenMP's `._omp_fn.0`.
    const size_t dot = stem.find('.');
    auto text =
        text_from(cplus_demangle_v3_callback, first_chars(stem, dot), DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT);
    if (!text) return false;
    Signature signature = split_signature(*text);
    result.full = std::move(text->append(after_chars(stem, dot)));
    result.name = std::move(signature.name.append(after_chars(stem, dot)));
    result.parameters = std::move(signature.parameters);
    return true;
}

}  // namespace

Demangled::Demangled(std::string_view stem) {
    if (demangle_rust(stem, *this)) {
        mangling = Mangling::rust;
    } else if (demangle_cxx(stem, *this)) {
        mangling = Mangling::cxx;
    } else {
        full = stem;
        name = stem;
    }
}

}  // namespace perfregion::binary
