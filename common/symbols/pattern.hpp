// Which functions a user's pattern names, and what their regions are called.
#pragma once
#include <string_view>

#include "common/symbols/object.hpp"

namespace perfregion::symbols {

// NAME, NAME@LIBRARY or LIBRARY:NAME. It refers to the text, which must outlive it.
class Pattern {
public:
    Pattern() = default;
    explicit Pattern(std::string_view text);

    std::string_view text() const { return text_; }
    std::string_view name() const { return name_; }
    std::string_view library() const { return library_; }  // empty: any

    // Whether to look in this file at all. Ask before opening it.
    bool admits(std::string_view path) const;

    // Once a function has had this very name, as `operator*` may, the pattern is no glob in later
    // files either. So keep one Pattern for the process, and search the program first.
    bool is_glob() const { return is_glob_; }
    void take_literally() { is_glob_ = false; }

private:
    std::string_view text_;
    std::string_view name_;
    std::string_view library_;
    bool is_glob_ = false;
};

struct Match {
    Function function;
    const Symbol* symbol;  // the alias that matched
    const char* region;    // lasts as long as the Matches: copy it
    bool is_clone;         // the compiler may have dropped or moved its arguments and result
};

// One Match for each address, in order of address. It does not ask Pattern::admits.
class Matches {
public:
    Matches(const Object& object, Pattern& pattern);

    const Match* begin() const { return matches_.begin(); }
    const Match* end() const { return matches_.end(); }
    size_t size() const { return matches_.size(); }
    bool empty() const { return matches_.empty(); }

private:
    List<Match> matches_;
    List<char> names_;
};

}  // namespace perfregion::symbols
