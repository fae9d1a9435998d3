#include "binary/search/pattern.hpp"

#include <filesystem>

#include "binary/names/spelling.hpp"
#include "common/base/glob.hpp"
#include "common/base/strings.hpp"

namespace perfregion::binary {
namespace {

// The first colon, unless it is half of `::`, or part of `[abi:cxx11]` or `{shim:vtable#0}`.
size_t library_colon(std::string_view text) {
    const size_t colon = text.find(':');
    const std::string_view before = first_chars(text, colon);
    const bool is_of_name = after_chars(text, colon).starts_with("::") || before.ends_with("[abi") ||
                            before.find_first_of("{(<") != std::string_view::npos;
    return is_of_name ? std::string_view::npos : colon;
}

}  // namespace

Pattern::Pattern(std::string_view text) : text_(text) {
    std::string_view name = text;
    std::string_view library;
    if (const size_t at = text.rfind('@'); at != std::string_view::npos) {
        name = first_chars(text, at);
        library = after_chars(text, at + 1);
    } else if (const size_t colon = library_colon(text); colon != std::string_view::npos) {
        library = first_chars(text, colon);
        name = after_chars(text, colon + 1);
    }
    name_ = trimmed(name);
    library_ = trimmed(library);
    is_glob_ = has_wildcard(canonical(name_));
}

std::optional<uint64_t> Pattern::address() const {
    if (!name_.starts_with("0x") && !name_.starts_with("0X")) return std::nullopt;
    return parse_unsigned(name().substr(2), 16);
}

bool Pattern::admits(std::string_view path) const {
    // The loader may have reached the file by another path than the user's, so only file names count.
    if (library_.empty() || names_file(file_name_of(path))) return true;
    // --hot gives an address with the file's own name, where the loader has followed a link.
    std::error_code ignored;
    return address() && names_file(std::filesystem::canonical(path, ignored).filename().native());
}

bool Pattern::names_file(std::string_view file) const {
    const std::string_view wanted = file_name_of(library_);
    if (file == wanted || glob_matches(wanted, file)) return true;
    if (wanted.empty() || !file.starts_with(wanted)) return false;
    // Only a version or an extension may follow: libc is not libcrypto.
    const char next = file[wanted.size()];
    return next == '.' || next == '-' || (is_digit(next) && !is_digit(wanted.back()));
}

}  // namespace perfregion::binary
