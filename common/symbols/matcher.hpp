// Compares a pattern's name with symbols.
#pragma once
#include "common/symbols/names.hpp"
#include "common/symbols/pattern.hpp"

namespace perfregion::symbols {

enum class Fit : uint8_t { none, glob, exact };

class Matcher {
public:
    explicit Matcher(const Pattern& pattern);
    Matcher(const Matcher&) = delete;
    Matcher& operator=(const Matcher&) = delete;

    // Quick, and true for every symbol that fits and for its overloads. Only these need demangling.
    bool may_fit(std::string_view symbol) const;
    Fit fit(std::string_view symbol, const Demangled& names) const;

    // The pattern's name alone: no scope, template arguments or parameters.
    Name unqualified() const;

private:
    void choose_words(std::string_view text);
    Fit compare(std::string_view form, bool may_glob = true) const;

    static constexpr size_t kMostWords = 4;

    Name wanted_;
    Name word_source_;
    std::string_view words_[kMostWords];
    size_t word_count_ = 0;
    bool is_glob_;
};

}  // namespace perfregion::symbols
