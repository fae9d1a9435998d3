#include "common/symbols/rust.hpp"

#include "common/base/strings.hpp"

namespace perfregion::symbols {
namespace {

using std::string_view;

// Empty at the end of the path, or if it is damaged.
string_view take_component(string_view& rest) {
    const string_view digits = first_chars(rest, rest.find_first_not_of("0123456789"));
    const uint64_t size = parse_unsigned(digits).value_or(0);
    rest = after_chars(rest, digits.size());
    const string_view component = first_chars(rest, size);
    rest = after_chars(rest, size);
    return component;
}

bool is_hash(string_view text) {
    return text.size() == 17 && text.front() == 'h' && parse_unsigned(after_chars(text, 1), 16);
}

void append_utf8(Name& to, uint64_t point) {
    if (point < 0x80) {
        to.append(static_cast<char>(point));
        return;
    }
    int following = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    to.append(static_cast<char>((0xff80U >> following) | (point >> (6 * following))));
    while (following-- > 0) to.append(static_cast<char>(0x80 | ((point >> (6 * following)) & 0x3f)));
}

void append_escaped(Name& to, string_view code) {
    constexpr string_view kEscapes[] = {"@SP", "*BP", "&RF", "<LT", ">GT", "(LP", ")RP", ",C"};
    for (const string_view escape : kEscapes) {
        if (after_chars(escape, 1) == code) to.append(escape.front());
    }
    if (code.starts_with('u')) append_utf8(to, parse_unsigned(after_chars(code, 1), 16).value_or('?'));
}

void append_component(Name& to, string_view text) {
    if (text.starts_with("_$")) text.remove_prefix(1);
    while (!text.empty()) {
        if (text.starts_with("..")) {
            to.append("::");
            text.remove_prefix(2);
            continue;
        }
        const char c = text.front();
        text.remove_prefix(1);
        if (c == '$') {
            append_escaped(to, take_field(text, '$'));
        } else {
            to.append(c);
        }
    }
}

// The hash that ends the path is what tells it from C++.
string_view legacy_hash_of(string_view encoded) {
    string_view last;
    for (string_view component; !(component = take_component(encoded)).empty();) last = component;
    return is_hash(last) && (encoded == "E" || encoded.starts_with("E.")) ? last : string_view();
}

}  // namespace

std::optional<RustName> demangle_rust(string_view symbol) {
    std::optional<RustName> result;
    if (symbol.starts_with("_R")) {
        if (!demangle_rust_v0(after_chars(symbol, 2), result.emplace().path)) result.reset();
    } else if (symbol.starts_with("_ZN")) {
        string_view rest = after_chars(symbol, 3);
        const string_view hash = legacy_hash_of(rest);
        if (hash.empty()) return result;
        result.emplace().hash = hash;
        for (string_view component; (component = take_component(rest)).data() != hash.data();) {
            if (!result->path.empty()) result->path.append("::");
            append_component(result->path, component);
        }
    }
    return result;
}

}  // namespace perfregion::symbols
