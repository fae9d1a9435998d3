// Why a pattern matched nothing, and what to try.
#pragma once
#include "common/symbols/inlining.hpp"
#include "common/symbols/pattern.hpp"

namespace perfregion::symbols {

// Show it the program, then any libraries, whether or not the pattern admits them.
class Unmatched {
public:
    explicit Unmatched(std::string_view pattern) : pattern_(pattern) {}

    void look_in(const Object& object);
    // One line, which begins "no function matches 'PATTERN'".
    Problem explanation() const;

private:
    using ShortName = Text<128>;
    struct Candidate {
        size_t distance = SIZE_MAX;
        ShortName name;
    };
    static constexpr size_t kNearest = 3;

    void find_nearest(const Object& object);
    void offer(size_t distance, std::string_view name);
    void append_nearest(Problem& text) const;

    Pattern pattern_;
    Candidate nearest_[kNearest];
    InlinedInto hosts_;
    ShortName found_in_;  // a file that has it, and that the pattern leaves out
    bool saw_program_ = false;
    bool saw_library_ = false;  // one that the pattern admits
    bool program_is_stripped_ = false;
    bool program_has_dwarf_ = false;
};

}  // namespace perfregion::symbols
