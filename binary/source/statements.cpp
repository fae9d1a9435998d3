#include "binary/source/statements.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "common/base/strings.hpp"

namespace perfregion::binary {
namespace {

struct Token {
    std::string_view text;
    uint32_t line;
    size_t partner = 0;  // of an opening bracket: the one that closes it
    bool follows_openmp = false;
};

bool is_of_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

size_t end_of(std::string_view text, std::string_view closer, size_t from) {
    const size_t at = text.find(closer, from);
    return at == std::string_view::npos ? text.size() : at + closer.size();
}

size_t quoted_length(std::string_view text, char closer) {
    size_t at = 1;
    while (at < text.size() && text[at] != closer)
        at += text[at] == '\\' ? (text.substr(at + 1, 2) == "\r\n" ? 3 : 2) : 1;
    return std::min(text.size(), at + 1);
}

// Of a comment or a directive at the start of `text`; or 0.
size_t ignored_length(std::string_view text) {
    if (text.starts_with("/*")) return end_of(text, "*/", 2);
    if (text.starts_with("//")) return quoted_length(text, '\n');
    if (text[0] != '#') return std::isspace(static_cast<unsigned char>(text[0])) != 0 ? 1 : 0;
    const size_t length = quoted_length(text, '\n');
    return std::min(length, text.substr(0, length).find("/*"));
}

size_t token_length(std::string_view text) {
    if (text.starts_with("R\"")) {
        const std::string_view delimiter = text.substr(2, text.find('(') - 2);
        return end_of(text, ")" + std::string(delimiter) + '"', 2);
    }
    if (text[0] == '"') return quoted_length(text, '"');
    // Any other apostrophe is a Rust lifetime's, or separates digits.
    if (text[0] == '\'' && text.size() > 2 && (text[1] == '\\' || text[2] == '\''))
        return quoted_length(text, '\'');
    if (text.starts_with("->") || text.starts_with("::") || text.starts_with("!=")) return 2;
    return std::max<size_t>(1, std::ranges::find_if_not(text, is_of_word) - text.begin());
}

bool is_openmp_directive(std::string_view text) {
    if (!text.starts_with('#')) return false;
    text = trimmed(text.substr(1));
    return text.starts_with("pragma") && trimmed(text.substr(6)).starts_with("omp");
}

std::vector<Token> tokens_of(std::string_view text, std::set<uint32_t>& openmp_lines) {
    bool follows_openmp = false;
    std::vector<Token> tokens;
    std::vector<size_t> open;
    for (uint32_t line = 1; !text.empty();) {
        size_t length = ignored_length(text);
        if (is_openmp_directive(text.substr(0, length))) {
            follows_openmp = true;
            openmp_lines.insert(line);
        }
        if (length == 0) {
            length = token_length(text);
            const char first = text[0];
            if (first == '(' || first == '{') open.push_back(tokens.size());
            if ((first == ')' || first == '}') && !open.empty()) {
                tokens[open.back()].partner = tokens.size();
                open.pop_back();
            }
            tokens.push_back(
                {text.substr(0, length), line, tokens.size(), std::exchange(follows_openmp, false)});
        }
        line += std::ranges::count(text.substr(0, length), '\n');
        text.remove_prefix(length);
    }
    return tokens;
}

class StatementFinder {
public:
    StatementFinder(std::vector<Token> tokens, bool is_rust)
        : tokens_(std::move(tokens)), is_rust_(is_rust) {}

    std::vector<LoopStatement> find() {
        std::vector<bool> ends_do(tokens_.size());
        for (size_t at = 0; at < tokens_.size(); ++at) {
            if (is_rust_) {
                add_rust_loop(at);
            } else if (is(at, "do")) {
                const size_t tail = last_of_statement(at + 1) + 1;
                if (!is(tail, "while")) continue;
                ends_do[tail] = true;
                add(at, closer(tail + 1), tail, closer(tail + 1));
            } else if ((is(at, "for") || is(at, "while")) && is(at + 1, "(") && !ends_do[at]) {
                add(at, last_of_statement(at), at, closer(at + 1));
            } else {
                note_goto(at);
            }
        }
        std::ranges::stable_sort(found_, {}, [](const LoopStatement& loop) { return loop.lines.first; });
        return std::move(found_);
    }

private:
    bool is(size_t at, std::string_view text) const {
        return at < tokens_.size() && tokens_[at].text == text;
    }
    size_t closer(size_t at) const { return at < tokens_.size() ? tokens_[at].partner : at; }
    uint32_t line_of(size_t at) const { return tokens_[std::min(at, tokens_.size() - 1)].line; }

    size_t last_of_statement(size_t at, int depth = 0) const {
        constexpr int kDeepest = 256;
        if (is(at, "{") || depth == kDeepest) return closer(at);
        if (is(at, "for") || is(at, "while") || is(at, "switch"))
            return last_of_statement(closer(at + 1) + 1, depth + 1);
        if (is(at, "do")) return closer(last_of_statement(at + 1, depth + 1) + 2) + 1;
        if (is(at, "if")) {
            const size_t condition = at + (is(at + 1, "(") ? 1 : 2);
            const size_t last = last_of_statement(closer(condition) + 1, depth + 1);
            return is(last + 1, "else") ? last_of_statement(last + 2, depth + 1) : last;
        }
        // A macro that takes a block, or `try`.
        const size_t block = is(at + 1, "(") ? closer(at + 1) + 1 : at + 1;
        if (is(block, "{"))
            return is(closer(block) + 1, "catch") ? last_of_statement(closer(block) + 1, depth + 1)
                                                  : closer(block);
        while (at < tokens_.size() && !is(at, ";") && !is(at, "}")) at = closer(at) + 1;
        return at;
    }

    void add(size_t first, size_t last, size_t condition_first, size_t condition_last) {
        bool has_bound = false;
        bool is_endless =
            is(first, "loop") || is(condition_first + 2, "1") || is(condition_first + 2, "true");
        for (size_t at = condition_first; at < condition_last; ++at) {
            has_bound |= is(at, "<") || is(at, ">") || is(at, "!=") || is(at, ":") || is(at, "in");
            is_endless |= is(at, ";") && is(at + 1, ";");
        }
        found_.push_back({{line_of(first), line_of(last)},
                          {line_of(condition_first), line_of(condition_last)},
                          has_bound,
                          is_endless,
                          false,
                          tokens_[first].follows_openmp});
    }

    void add_rust_loop(size_t first) {
        if (!is(first, "for") && !is(first, "while") && !is(first, "loop")) return;
        bool is_loop = !is(first, "for");  // and not `impl X for Y`
        size_t block = first + 1;
        for (; block < tokens_.size() && !is(block, "{") && !is(block, ";"); block = closer(block) + 1)
            is_loop |= is(block, "in");
        if (is_loop && is(block, "{")) add(first, closer(block), first, block);
    }

    void note_goto(size_t at) {
        if (is(at, "{") && at > function_end_ &&
            (is(at - 1, ")") || is(at - 1, "const") || is(at - 1, "noexcept"))) {
            function_end_ = closer(at);
            labels_.clear();
        }
        if (is(at + 1, ":")) labels_[tokens_[at].text] = {line_of(at), std::nullopt};
        const auto label =
            is(at, "goto") && at + 1 < tokens_.size() ? labels_.find(tokens_[at + 1].text) : labels_.end();
        if (label == labels_.end()) return;
        auto& [line, statement] = label->second;
        if (!statement) {
            statement = found_.size();
            found_.emplace_back();
        }
        found_[*statement] = {{line, line_of(at)}, {line_of(at), line_of(at)}, false, false, true};
    }

    struct Label {
        uint32_t line;
        std::optional<size_t> statement;
    };

    std::vector<Token> tokens_;
    bool is_rust_;
    std::vector<LoopStatement> found_;
    std::map<std::string_view, Label> labels_;
    size_t function_end_ = 0;
};

}  // namespace

std::optional<Statements> statements_of(std::string_view file_name, std::string_view text) {
    // The standard library's headers have no ending.
    constexpr std::string_view kEndings[] = {"",    ".c",   ".cc",  ".cpp", ".cxx", ".c++", ".C",   ".h",
                                             ".hh", ".hpp", ".hxx", ".inc", ".inl", ".ipp", ".tcc", ".rs"};
    const std::string ending = std::filesystem::path(file_name).extension();
    if (std::ranges::count(kEndings, ending) == 0) return std::nullopt;
    Statements statements;
    statements.loops = StatementFinder(tokens_of(text, statements.openmp_lines), ending == ".rs").find();
    return statements;
}

}  // namespace perfregion::binary
