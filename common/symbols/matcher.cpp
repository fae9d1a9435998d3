#include "common/symbols/matcher.hpp"

#include <algorithm>

#include "common/base/strings.hpp"
#include "common/symbols/glob.hpp"

namespace perfregion::symbols {
namespace {

using std::string_view;

// The words that a demangler writes though the symbol does not spell them.
constexpr string_view kUnspelled =
    "std allocator basic_string basic_istream basic_ostream basic_iostream char_traits operator new delete "
    "co_await void bool char8_t char16_t char32_t wchar_t unsigned short long __int128 float __float128 "
    "double "
    "_Float16 _Float32x _Float64x _Float128 decimal32 decimal64 decimal128 half _Complex __vector auto const "
    "volatile restrict noexcept throw decltype nullptr sizeof parm true false lambda unnamed type default "
    "arg "
    "anonymous namespace non-virtual covariant return thunk to TLS init wrapper function for transaction "
    "clone "
    "i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64 as dyn mut fn unsafe extern closure shim";

}  // namespace

Matcher::Matcher(const Pattern& pattern) : wanted_(canonical(pattern.name())), is_glob_(pattern.is_glob()) {
    // A mangled name's overloads are spelled otherwise, and have only the demangled words in common.
    const bool is_symbol = looks_mangled(wanted_.view()) && !is_glob_;
    word_source_ = is_symbol ? Demangled(split_suffix(wanted_.view()).text).name : wanted_;
    choose_words(first_chars(word_source_.view(), word_source_.view().find('(')));
}

// Keeps the last ones, since scopes are what many symbols share.
void Matcher::choose_words(string_view text) {
    for (size_t found = 0; !text.empty();) {
        const string_view word =
            first_chars(text, std::ranges::find_if_not(text, is_word_character) - text.begin());
        text = after_chars(text, std::max({word.size(), class_size(text), size_t{1}}));
        if (word.empty() || is_digit(word.front()) || kUnspelled.find(word) != string_view::npos) continue;
        words_[found++ % kMostWords] = word;
        word_count_ = std::min(found, kMostWords);
    }
}

bool Matcher::may_fit(string_view symbol) const {
    if (symbol.starts_with(wanted_.view())) return true;
    if (!looks_mangled(symbol) && !is_glob_) return false;
    return std::all_of(words_, words_ + word_count_,
                       [&](string_view word) { return symbol.find(word) != string_view::npos; });
}

Fit Matcher::compare(string_view form, bool may_glob) const {
    if (form == wanted_.view()) return Fit::exact;
    return is_glob_ && may_glob && glob_matches(wanted_.view(), form) ? Fit::glob : Fit::none;
}

Fit Matcher::fit(string_view symbol, const Demangled& names) const {
    const string_view wanted = wanted_.view();
    const string_view stem = split_suffix(symbol).text;
    const bool is_mangled = names.full.view() != stem;
    // A glob is about the name. It sees the mangling, a clone's suffix or the parameters only if it has some.
    const bool globs_symbol = !is_mangled || looks_mangled(wanted);
    Fit best = std::max(compare(stem, globs_symbol),
                        compare(symbol, globs_symbol && wanted.find('.') != string_view::npos));
    if (!is_mangled) return best;

    const bool has_parameters = wanted.find('(') != string_view::npos;
    const string_view qualified = names.parameters.view();
    const string_view parameters = first_chars(qualified, qualified.rfind(')') + 1);
    const auto consider = [&](string_view name, string_view tail) {
        if (best != Fit::exact) best = std::max(best, compare(canonical(Name(name, tail).view()).view()));
    };
    const Name plain = without_templates(names.name.view());
    string_view previous;
    for (const string_view name :
         {names.name.view(), without_last_template(names.name.view()), plain.view()}) {
        if (name == previous) continue;
        consider(previous = name, "");
        if (has_parameters) consider(name, qualified), consider(name, parameters);
    }
    if (has_parameters || !is_glob_ || wanted.starts_with('<')) consider(names.full.view(), "");
    return best;
}

Name Matcher::unqualified() const {
    const Name plain = without_templates(word_source_.view());
    const string_view last = last_component(plain.view());
    return Name(first_chars(last, last.starts_with("operator()") ? sizeof "operator()" - 1 : last.find('(')));
}

}  // namespace perfregion::symbols
