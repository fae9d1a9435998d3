// Follows the grammar in "v0 Symbol Format", in the rustc book.
#include "common/base/strings.hpp"
#include "common/symbols/rust.hpp"

namespace perfregion::symbols {
namespace {

using std::string_view;

class Parser {
public:
    Parser(string_view text, Name& out) : text_(text), out_(out) {}

    bool symbol() {
        path(true);
        if (peek() >= 'A' && peek() <= 'Z') silently([&] { path(false); });  // the crate that instantiated it
        return !failed_ && (peek() == '\0' || peek() == '.' || peek() == '$');
    }

private:
    // Back references could otherwise take exponential time, or all the stack.
    static constexpr int kDeepest = 100;
    static constexpr int kMostSteps = 100000;

    char peek() const { return at_ < text_.size() && !failed_ ? text_[at_] : '\0'; }
    char next() {
        const char c = peek();
        if (c == '\0') failed_ = true;
        ++at_;
        return c;
    }
    bool take(char c) { return peek() == c && next() == c; }

    template <class... Parts>
    void put(const Parts&... parts) {
        if (silence_ == 0) out_.append(parts...);
    }
    template <class Parse>
    void silently(Parse parse) {
        ++silence_;
        parse();
        --silence_;
    }
    template <class Parse>
    void nested(Parse parse) {
        if (++depth_ > kDeepest || ++steps_ > kMostSteps) failed_ = true;
        if (!failed_) parse();
        --depth_;
    }
    template <class Parse>
    void back_reference(Parse parse) {
        const uint64_t target = base62();
        const size_t resume = at_;
        if (silence_ != 0 || out_.overflowed()) return;
        at_ = target;
        parse();
        at_ = resume;
    }
    template <class Parse>
    size_t list(string_view separator, Parse parse) {
        size_t count = 0;
        for (; !failed_ && !take('E'); ++count) {
            if (count != 0) put(separator);
            parse();
        }
        return count;
    }

    uint64_t base62() {
        constexpr string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
        if (take('_')) return 0;
        uint64_t value = 0;
        while (!failed_ && !take('_')) value = value * 62 + kDigits.find(next());
        return value + 1;
    }
    uint64_t tagged_number(char tag) { return take(tag) ? base62() + 1 : 0; }

    string_view identifier() {
        take('u');
        if (!is_digit(peek())) failed_ = true;
        size_t size = 0;
        if (!take('0')) {
            while (is_digit(peek()) && size < text_.size()) size = size * 10 + (next() - '0');
        }
        take('_');
        const string_view name = first_chars(after_chars(text_, at_), size);
        if (name.size() != size) failed_ = true;
        at_ += size;
        return name;
    }

    void path(bool is_value) {
        nested([&] {
            switch (const char tag = next()) {
            case 'C': tagged_number('s'), put(identifier()); break;
            case 'N': member(is_value); break;
            case 'M':
            case 'X':
            case 'Y': implementation(tag); break;
            case 'I':
                path(is_value);
                put(is_value ? "::<" : "<");
                list(", ", [&] { generic_argument(); });
                put('>');
                break;
            case 'B': back_reference([&] { path(is_value); }); break;
            default: failed_ = true;
            }
        });
    }

    void member(bool is_value) {
        const char space = next();
        path(is_value);
        const uint64_t number = tagged_number('s');
        const string_view name = identifier();
        if (space >= 'A' && space <= 'Z') {
            const string_view kind = space == 'C'   ? "closure"
                                     : space == 'S' ? "shim"
                                                    : string_view(&space, 1);
            put("::{", kind, name.empty() ? "" : ":", name, '#', number, '}');
        } else if (!name.empty()) {
            put("::", name);
        }
    }

    void implementation(char tag) {
        if (tag != 'Y') silently([&] { tagged_number('s'), path(false); });
        put('<');
        type();
        if (tag != 'M') put(" as "), path(false);
        put('>');
    }

    void generic_argument() {
        if (take('L')) return base62(), put("'_");
        take('K') ? constant() : type();
    }

    void type() {
        // By letter, from a.
        constexpr string_view kBasic[26] = {
            "i8",   "bool", "char", "f64", "str", "f32", "",    "u8", "isize", "usize", "",    "i32", "u32",
            "i128", "u128", "_",    "",    "",    "i16", "u16", "()", "...",   "",      "i64", "u64", "!"};
        if (peek() >= 'a' && peek() <= 'z') return put(kBasic[next() - 'a']);
        nested([&] {
            switch (const char tag = next()) {
            case 'R':
            case 'Q': tagged_number('L'), put(tag == 'R' ? "&" : "&mut "), type(); break;
            case 'P':
            case 'O': put(tag == 'P' ? "*const " : "*mut "), type(); break;
            case 'A': put('['), type(), put("; "), constant(), put(']'); break;
            case 'S': put('['), type(), put(']'); break;
            case 'T': put('('), put(list(", ", [&] { type(); }) == 1 ? ",)" : ")"); break;
            case 'F': function_type(); break;
            case 'D': trait_object(); break;
            case 'B': back_reference([&] { type(); }); break;
            default: --at_, path(false);
            }
        });
    }

    void function_type() {
        tagged_number('G');
        if (take('U')) put("unsafe ");
        if (take('K')) put("extern \"", take('C') ? "C" : identifier(), "\" ");
        put("fn(");
        list(", ", [&] { type(); });
        put(')');
        if (!take('u')) put(" -> "), type();
    }

    void trait_object() {
        put("dyn ");
        tagged_number('G');
        list(" + ", [&] {
            path(false);
            while (take('p')) put('<', identifier(), " = "), type(), put('>');
        });
        tagged_number('L');
    }

    void constant() {
        if (take('p')) return put('_');
        if (take('B')) return nested([&] { back_reference([&] { constant(); }); });
        const bool is_bool = next() == 'b';
        if (take('n')) put('-');
        string_view rest = after_chars(text_, at_);
        const string_view digits = take_field(rest, '_');
        at_ += digits.size() + 1;
        const auto value = parse_unsigned(digits, 16);
        if (is_bool) return put(value == 0 ? "false" : "true");
        value ? put(*value) : put("0x", digits);
    }

    string_view text_;
    Name& out_;
    size_t at_ = 0;
    int depth_ = 0;
    int steps_ = 0;
    int silence_ = 0;
    bool failed_ = false;
};

}  // namespace

bool demangle_rust_v0(string_view encoded, Name& path) { return Parser(encoded, path).symbol(); }

}  // namespace perfregion::symbols
