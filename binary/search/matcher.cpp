#include "binary/search/matcher.hpp"

#include <algorithm>

#include "binary/names/fortran.hpp"
#include "binary/names/spelling.hpp"
#include "common/base/glob.hpp"
#include "common/base/strings.hpp"

namespace perfregion::binary {
namespace {

using std::string_view;

// The words that a demangler writes though the symbol does not spell them.
constexpr string_view kUnspelled =
    "std allocator basic_string basic_istream basic_ostream basic_iostream char_traits operator new delete "
    "co_await void bool char8_t char16_t char32_t wchar_t unsigned short long __int128 float __float128 "
    "double _Float16 _Float32x _Float64x _Float128 decimal32 decimal64 decimal128 half _Complex __vector "
    "auto const volatile restrict noexcept throw decltype nullptr sizeof parm true false lambda unnamed type "
    "default arg anonymous namespace non-virtual covariant return thunk to TLS init wrapper function for "
    "transaction clone i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64 as dyn mut fn unsafe "
    "extern closure shim char int signed non virtual string istream ostream iostream str vtable reify";

// In a glob, a word may be a part of one.
bool is_unspelled(string_view word, bool is_glob) {
    if (is_glob) return kUnspelled.find(word) != string_view::npos;
    for (string_view rest = kUnspelled; !rest.empty();) {
        if (take_field(rest, ' ') == word) return true;
    }
    return false;
}

std::vector<std::string> spelled_words(string_view text, bool is_glob) {
    std::vector<std::string> words;
    // Rust's v0 mangling rearranges a name that is not all ASCII.
    if (std::ranges::any_of(text, [](char c) { return (c & 0x80) != 0; })) return words;
    while (!text.empty()) {
        const string_view word =
            first_chars(text, std::ranges::find_if_not(text, is_word_character) - text.begin());
        text = after_chars(text, std::max({word.size(), class_size(text), size_t{1}}));
        if (!word.empty() && !is_digit(word.front()) && !is_unspelled(word, is_glob))
            words.emplace_back(word);
    }
    return words;
}

// With all its template arguments, without the last ones, and without any.
std::vector<std::string> template_forms(const std::string& name) {
    std::vector<std::string> forms{name};
    if (name.find('<') == std::string::npos) return forms;
    forms.emplace_back(without_last_template(name));
    forms.push_back(without_templates(name));
    forms.erase(std::unique(forms.begin(), forms.end()), forms.end());
    return forms;
}

}  // namespace

Spellings::Spellings(string_view symbol, bool has_fortran)
    : symbol_(symbol), stem_(split_suffix(symbol)), names_(stem_.text) {
    if (has_fortran) plain_fortran_name_ = fortran_plain_name(stem_.text);
}

const std::vector<std::string>& Spellings::bare() const {
    if (!bare_.empty()) return bare_;
    for (const std::string& name : template_forms(names_.name)) bare_.push_back(canonical(name));
    return bare_;
}

const std::vector<std::string>& Spellings::with_parameters() const {
    if (!with_parameters_.empty()) return with_parameters_;
    const std::string& qualified = names_.parameters;
    const std::string unqualified = qualified.substr(0, qualified.rfind(')') + 1);
    for (const std::string& name : template_forms(names_.name)) {
        with_parameters_.push_back(canonical(name + qualified));
        with_parameters_.push_back(canonical(name + unqualified));
    }
    return with_parameters_;
}

const std::string& Spellings::full() const {
    if (full_.empty()) full_ = canonical(names_.full);
    return full_;
}

Matcher::Matcher(const Pattern& pattern)
    : wanted_(canonical(pattern.name())),
      is_glob_(pattern.is_glob()),
      has_parameters_(wanted_.find('(') != std::string::npos) {
    // A mangled name's overloads are spelled otherwise, and have only the demangled words in common.
    const bool is_symbol = looks_mangled(wanted_) && !is_glob_;
    demangled_ = is_symbol ? Demangled(split_suffix(wanted_).text).name : wanted_;
    // GCC has another word for a coroutine's body, and a long name's hash is in no symbol.
    const size_t end = std::min({demangled_.find('('), demangled_.find(".res"), demangled_.find("...")});
    words_ = spelled_words(first_chars(demangled_, end), is_glob_);
    std::ranges::transform(wanted_, std::back_inserter(in_lower_case_), lower_case);
}

bool Matcher::may_fit(string_view symbol) const {
    if (symbol.starts_with(wanted_)) return true;
    const auto has_word = [&](string_view word) { return symbol.find(word) != string_view::npos; };
    const auto has_word_in_any_case = [&](string_view word) {
        const auto fits = [](char in_symbol, char in_word) { return in_symbol == lower_case(in_word); };
        return std::search(symbol.begin(), symbol.end(), word.begin(), word.end(), fits) != symbol.end();
    };
    // From the last, since scopes are what many symbols share.
    if (looks_mangled(symbol)) return std::all_of(words_.rbegin(), words_.rend(), has_word);
    // Any other symbol begins with its name, unless Fortran has put a scope before that.
    const bool may_be_scoped = symbol.starts_with("_Q") || wanted_.find("::") != std::string::npos;
    if (!is_glob_ && !may_be_scoped) return equal_ignoring_case(first_chars(symbol, wanted_.size()), wanted_);
    return std::all_of(words_.rbegin(), words_.rend(),
                       [&](string_view word) { return has_word(word) || has_word_in_any_case(word); });
}

Fit Matcher::compare(string_view form, bool may_glob) const {
    if (form == wanted_) return Fit::exact;
    return is_glob_ && may_glob && glob_matches(wanted_, form) ? Fit::glob : Fit::none;
}

Fit Matcher::fit(const Spellings& spellings) const {
    const Fit fit = fit_as_written(spellings);
    const string_view name = spellings.fortran_name();
    if (fit != Fit::none || name.empty()) return fit;
    if (name == in_lower_case_ || spellings.stem().text == in_lower_case_) return Fit::fortran;
    return is_glob_ && glob_matches(in_lower_case_, name) ? Fit::glob : Fit::none;
}

Fit Matcher::fit_as_written(const Spellings& spellings) const {
    const bool is_mangled = spellings.names().mangling != Mangling::none;
    // A glob is about the name. It sees the mangling, a clone's suffix or the parameters only if it has some.
    const bool is_fortran = spellings.names().mangling == Mangling::fortran;
    const bool globs_symbol = !is_mangled || is_fortran || looks_mangled(wanted_);
    Fit best = std::max(compare(spellings.stem().text, globs_symbol),
                        compare(spellings.symbol(), globs_symbol && wanted_.find('.') != string_view::npos));
    if (spellings.symbol().empty()) best = Fit::none;
    if ((!is_mangled && !spellings.symbol().empty()) || best == Fit::exact) return best;

    for (const std::string& form : spellings.bare()) best = std::max(best, compare(form));
    if (has_parameters_) {
        for (const std::string& form : spellings.with_parameters()) best = std::max(best, compare(form));
    }
    if (has_parameters_ || !is_glob_ || wanted_.starts_with('<'))
        best = std::max(best, compare(spellings.full()));
    return best;
}

std::string Matcher::unqualified() const {
    const std::string plain = without_templates(demangled_);
    const string_view last = last_component(plain);
    return std::string(
        first_chars(last, last.starts_with("operator()") ? sizeof "operator()" - 1 : last.find('(')));
}

}  // namespace perfregion::binary
