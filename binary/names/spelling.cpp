#include "binary/names/spelling.hpp"

#include <algorithm>

#include "common/base/strings.hpp"

namespace perfregion::binary {
namespace {

using std::string_view;
constexpr string_view kOperator = "operator";
constexpr string_view kAbiTag = "[abi:";
constexpr string_view kAnonymous = "(anonymous namespace)::";

bool has_word_at(string_view text, size_t at, string_view word) {
    const size_t end = at + word.size();
    return after_chars(text, at).starts_with(word) && (at == 0 || !is_word_character(text[at - 1])) &&
           (end == text.size() || !is_word_character(text[end]));
}

// The end of what begins at `at`: a group in brackets, an operator's name, or one character.
size_t token_end(string_view text, size_t at) {
    if (has_word_at(text, at, kOperator)) {
        at += kOperator.size();
        if (after_chars(text, at).starts_with("()")) return at + 2;
        // A conversion's type, `new`, or the space that parts `operator<` from its template arguments.
        at = std::min(text.size(), text.find_first_not_of("<>=-+*/%&|^~!,", at));
        return at < text.size() && text[at] == ' ' ? at + 1 : at;
    }
    if (string_view("(<{[").find(text[at]) == string_view::npos) return at + 1;
    // Inside other brackets, < and > may be comparisons.
    for (int brackets = 0, angles = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '(' || c == '{' || c == '[') ++brackets;
        if (c == ')' || c == '}' || c == ']') --brackets;
        if (brackets == 0 && c == '<') ++angles;
        if (brackets == 0 && c == '>' && text[at - 1] != '-') --angles;
        if (brackets <= 0 && angles <= 0) return at + 1;
    }
    return at;
}

// Where the last token begins for which wanted(at) holds, or string_view::npos.
template <class Wanted>
size_t find_last_token(string_view text, Wanted wanted) {
    size_t found = string_view::npos;
    for (size_t at = 0; at < text.size(); at = token_end(text, at)) {
        if (wanted(at)) found = at;
    }
    return found;
}

// Only a template has one.
string_view without_return_type(string_view name) {
    if (!name.ends_with('>')) return name;
    bool in_operator = false;
    const size_t space = find_last_token(name, [&](size_t at) {
        in_operator = in_operator || has_word_at(name, at, kOperator);
        const bool qualifies_enclosing_function = after_chars(name, at).starts_with(" const::");
        return name[at] == ' ' && !in_operator && !qualifies_enclosing_function;
    });
    return after_chars(name, space + 1);
}

}  // namespace

Signature split_signature(string_view text) {
    Signature result;
    const auto last_bracket = [&] {
        return find_last_token(text, [&](size_t at) { return text[at] == '('; });
    };
    size_t open = last_bracket();
    // A template that returns a function pointer: void (*f<int>(int))(char)
    if (open != string_view::npos && open > 0 && text[open - 1] == ')') {
        const size_t inner =
            find_last_token(text, [&](size_t at) { return after_chars(text, at).starts_with("(*"); });
        if (inner < open) {
            text = after_chars(first_chars(text, open - 1), inner + 2);
            open = last_bracket();
        }
    }
    result.parameters.append(after_chars(text, open));
    for (string_view rest = without_return_type(first_chars(text, open)); !rest.empty();) {
        const size_t tag = rest.find(kAbiTag);
        result.name.append(first_chars(rest, tag));
        rest = after_chars(rest, tag);
        take_field(rest, ']');
    }
    return result;
}

std::string without_impl_brackets(string_view name, bool drops_trait) {
    if (!name.starts_with('<')) return std::string(name);
    const size_t end = token_end(name, 0);
    const string_view inside = after_chars(first_chars(name, end - 1), 1);
    const size_t as =
        find_last_token(inside, [&](size_t at) { return after_chars(inside, at).starts_with(" as "); });
    if (as != string_view::npos && !drops_trait) return std::string(name);
    return std::string(first_chars(inside, as)).append(after_chars(name, end));
}

std::string without_templates(string_view name) {
    const std::string unwrapped = without_impl_brackets(name, true);
    const string_view text = unwrapped;
    std::string result;
    for (size_t at = 0, end = 0; at < text.size(); at = end) {
        end = token_end(text, at);
        if (text[at] == '<' || after_chars(text, at).starts_with("::<")) {
            if (text[at] == ':') end = at + 2;
            continue;
        }
        result.append(after_chars(first_chars(text, end), at));
    }
    return result;
}

string_view without_last_template(string_view name) {
    const size_t last = find_last_token(name, [](size_t) { return true; });
    if (last == string_view::npos || name[last] != '<') return name;
    name = first_chars(name, last);
    if (name.ends_with("::")) name.remove_suffix(2);
    return name;
}

string_view last_component(string_view name) {
    const size_t at = find_last_token(name, [&](size_t i) { return after_chars(name, i).starts_with("::"); });
    return at == string_view::npos ? name : after_chars(name, at + 2);
}

std::string canonical(string_view text) {
    std::string result;
    char last = '\0';
    bool has_space = false;
    const auto put = [&](char c) {
        if (has_space && is_word_character(last) && is_word_character(c)) result += ' ';
        has_space = is_space(c);
        if (has_space) return;
        result += c;
        last = c;
    };
    // Bit N: a `const` waits for the end of a type that is inside N angle brackets.
    uint64_t waiting = 0;
    unsigned depth = 0;
    for (size_t at = 0; at < text.size();) {
        const string_view rest = after_chars(text, at);
        const char c = rest.front();
        const uint64_t here = uint64_t{1} << (depth % 64);
        if (c == '[' && rest.starts_with(kAbiTag)) {
            at = token_end(text, at);
        } else if (c == '(' && rest.starts_with(kAnonymous)) {
            at += kAnonymous.size();
        } else if (c == ':' && rest.starts_with("::<")) {
            at += 2;
        } else if (last == '(' && rest.starts_with("void)")) {
            at += sizeof "void" - 1;
        } else if ((last == '(' || last == ',' || last == '<') && has_word_at(text, at, "const")) {
            waiting |= here;
            at += sizeof "const" - 1;
        } else {
            if ((waiting & here) != 0 && string_view("*&,)>").find(c) != string_view::npos) {
                for (const char letter : string_view(" const")) put(letter);
                waiting &= ~here;
            }
            if (c == '<') ++depth;
            if (c == '>') --depth;
            put(c);
            ++at;
        }
    }
    return result;
}

}  // namespace perfregion::binary
