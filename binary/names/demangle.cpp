#include "binary/names/demangle.hpp"

#include "binary/names/fortran.hpp"
#include "binary/names/libiberty.hpp"
#include "binary/names/spelling.hpp"
#include "common/base/strings.hpp"

namespace perfregion::binary {
namespace {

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
    const auto path = rust_path(stem);
    if (!path) return false;
    result.full = *path;
    if (!hash.empty()) result.full.append("::").append(hash);
    result.name = without_impl_brackets(*path, false);
    return true;
}

// GCC names a coroutine's parts after the type of its frame, which has the coroutine's symbol in its name:
// `..._13_Z3jobv.Frame.actor`. Gives what Clang would have written, `_Z3jobv.resume`.
std::string with_plain_coroutine_suffix(std::string_view stem) {
    constexpr std::string_view kFrame = ".Frame";
    const bool is_body = stem.ends_with(".actor");
    if (!is_body && !stem.ends_with(".destroy")) return std::string(stem);
    std::string_view symbol = stem.substr(0, stem.rfind('.'));
    for (size_t at = 1; symbol.ends_with(kFrame) && at + kFrame.size() < symbol.size(); ++at) {
        if (!symbol.substr(0, at).ends_with(std::to_string(symbol.size() - at))) continue;
        symbol = symbol.substr(at, symbol.size() - at - kFrame.size());
    }
    return std::string(symbol).append(is_body ? ".resume" : ".destroy");
}

bool demangle_cxx(std::string_view stem, Demangled& result) {
    if (!stem.starts_with("_Z")) return false;
    const std::string symbol = with_plain_coroutine_suffix(stem);
    // What is left after a dot is a function of its own, such as OpenMP's `._omp_fn.0`.
    const std::string_view base = first_chars(symbol, symbol.find('.'));
    const std::string_view suffix = after_chars(symbol, base.size());
    auto text = base.starts_with("_Z") ? cxx_declaration(base) : std::string(base);
    if (!text) return false;
    Signature signature = split_signature(*text);
    result.full = std::move(text->append(suffix));
    result.name = std::move(signature.name.append(suffix));
    result.parameters = std::move(signature.parameters);
    return true;
}

bool remove_suffix(std::string& text, std::string_view suffix) {
    if (!text.ends_with(suffix)) return false;
    text.resize(text.size() - suffix.size());
    return true;
}

}  // namespace

Demangled::Demangled(std::string_view stem) {
    if (demangle_rust(stem, *this)) {
        mangling = Mangling::rust;
    } else if (demangle_cxx(stem, *this)) {
        mangling = Mangling::cxx;
    } else {
        name = fortran_scoped_name(stem);
        if (!name.empty()) mangling = Mangling::fortran;
        if (name.empty()) name = stem;
        full = name;
    }
}

std::optional<Demangled> coroutine_of(const Demangled& body) {
    if (!body.name.ends_with(".resume") && !body.name.ends_with('}')) return std::nullopt;
    Demangled owner = body;
    if (body.mangling != Mangling::rust) {
        remove_suffix(owner.full, ".resume");
        return remove_suffix(owner.name, ".resume") ? std::optional(owner) : std::nullopt;
    }
    if (!remove_suffix(owner.name, "::{{closure}}") && !remove_suffix(owner.name, "::{closure#0}"))
        return std::nullopt;
    owner.full = owner.name;
    return owner;
}

}  // namespace perfregion::binary
