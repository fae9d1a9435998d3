// Which functions the user's patterns name, and what their regions are called.
#pragma once
#include <optional>
#include <vector>

#include "binary/files/object.hpp"
#include "binary/search/matcher.hpp"
#include "binary/search/word_finder.hpp"

namespace perfregion::binary {

struct Match {
    Function function;
    const Symbol* symbol;  // the alias that matched; null if the function has none
    std::string region;
    bool is_clone;  // the compiler may have dropped or moved its arguments and result
    // The pattern names a coroutine, and this is its body. It has neither the coroutine's calls nor its
    // arguments.
    bool is_body = false;
    std::string body = {};           // of a coroutine: its body's region
    std::string possible_body = {};  // of a Rust function that may be async
};

// One for each address, in order of address.
using Matches = std::vector<Match>;

// Looks for all patterns in one pass over a file's symbols. Show it the program first: see Pattern::is_glob.
class Search {
public:
    explicit Search(std::vector<Pattern> patterns) : patterns_(std::move(patterns)) {}

    std::span<const Pattern> patterns() const { return patterns_; }
    // Whether any pattern does.
    bool admits(std::string_view path) const;
    // For each pattern. One that does not admit the file has none.
    std::vector<Matches> look_in(const Object& object);

private:
    void prepare();
    std::vector<Matches> look_for_names(const Object& object);
    void look_for_addresses(const Object& object, std::vector<Matches>& found) const;

    std::vector<Pattern> patterns_;
    std::vector<Matcher> matchers_;
    std::optional<WordFinder> finder_;  // of one word of each pattern
};

}  // namespace perfregion::binary
