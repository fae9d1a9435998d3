// Compares a pattern's name with symbols.
#pragma once
#include <optional>
#include <vector>

#include "binary/names/demangle.hpp"
#include "binary/names/suffixes.hpp"
#include "binary/search/pattern.hpp"

namespace perfregion::binary {

// Better ones come later. `fortran` is by a Fortran name, in any case.
enum class Fit : uint8_t { none, glob, fortran, exact };

// The ways to write one symbol. They are worked out once, for all patterns.
class Spellings {
public:
    // `has_fortran` is of its file: only there does `solve_` stand for `solve`.
    explicit Spellings(std::string_view symbol, bool has_fortran = false);
    // Of a name that is no symbol's.
    explicit Spellings(Demangled names) : names_(std::move(names)) {}

    std::string_view symbol() const { return symbol_; }
    const Stem& stem() const { return stem_; }
    const Demangled& names() const { return names_; }
    // Empty if it has none.
    std::string_view fortran_name() const {
        return names_.mangling == Mangling::fortran ? names_.name : plain_fortran_name_;
    }

    // These are canonical, and only for a mangled symbol. The first two have it with and without templates.
    const std::vector<std::string>& bare() const;
    const std::vector<std::string>& with_parameters() const;
    const std::string& full() const;

private:
    std::string_view symbol_;
    Stem stem_;
    Demangled names_;
    std::string_view plain_fortran_name_;
    mutable std::vector<std::string> bare_;
    mutable std::vector<std::string> with_parameters_;
    mutable std::string full_;
};

class Matcher {
public:
    explicit Matcher(const Pattern& pattern);

    // What every symbol that fits has in it, and so do its overloads.
    const std::vector<std::string>& words() const { return words_; }
    // Quick, and true for all those. Only they need demangling.
    bool may_fit(std::string_view symbol) const;
    Fit fit(const Spellings& spellings) const;
    // Likewise, but with no regard for Fortran's rules.
    Fit fit_as_written(const Spellings& spellings) const;

    // The pattern's name alone: no scope, template arguments or parameters.
    std::string unqualified() const;

private:
    Fit compare(std::string_view form, bool may_glob = true) const;

    std::string wanted_;
    std::string in_lower_case_;
    std::string demangled_;  // of a pattern that is a mangled name; otherwise as `wanted_`
    std::vector<std::string> words_;
    bool is_glob_;
    bool has_parameters_;
};

}  // namespace perfregion::binary
