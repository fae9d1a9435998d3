#include "binary/names/suffixes.hpp"

#include <algorithm>

#include "binary/names/spelling.hpp"
#include "common/base/strings.hpp"

namespace perfregion::binary {
namespace {

using std::string_view;

// Removes `.TAG` or `.TAG.NUMBER` from the end, and returns TAG.
string_view take_suffix(string_view& symbol) {
    for (bool may_be_number = true;; may_be_number = false) {
        const size_t dot = symbol.rfind('.');
        if (dot == string_view::npos || dot == 0) return {};
        const string_view last = after_chars(symbol, dot + 1);
        symbol = first_chars(symbol, dot);
        if (!may_be_number || !std::ranges::all_of(last, is_digit)) return last;
    }
}

}  // namespace

Stem split_suffix(string_view symbol) {
    constexpr string_view kReshaping[] = {"isra", "constprop", "part", "specialized", "argelim", "argprom"};
    constexpr string_view kRenaming[] = {"lto_priv", "llvm", "localalias", "__uniq", "clone"};
    for (Stem stem{symbol};; stem.text = symbol) {
        const string_view tag = take_suffix(symbol);
        if (tag.empty()) return stem;
        const bool reshapes = std::ranges::count(kReshaping, tag) != 0;
        if (!reshapes && std::ranges::count(kRenaming, tag) == 0) return stem;
        stem.is_reshaped = stem.is_reshaped || reshapes;
        stem.is_part = stem.is_part || tag == "part";
    }
}

string_view owner_of_cold_part(string_view symbol) {
    return take_suffix(symbol) == "cold" ? symbol : string_view();
}

}  // namespace perfregion::binary
