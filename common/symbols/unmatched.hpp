// Why a pattern matched nothing, and what to try.
#pragma once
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
    using Name = Text<128>;
    struct Candidate {
        size_t distance = SIZE_MAX;
        Name name;
    };
    static constexpr size_t kNearest = 3;
    static constexpr size_t kHosts = 4;

    void offer(std::string_view name);
    void add_host(std::string_view name);

    Pattern pattern_;
    Candidate nearest_[kNearest];
    Name hosts_[kHosts];  // the functions that it was inlined into
    bool has_more_hosts_ = false;
    Name found_in_;  // a file that has it, and that the pattern leaves out
    bool saw_program_ = false;
    bool saw_library_ = false;  // one that the pattern admits
    bool program_is_stripped_ = false;
    bool program_has_dwarf_ = false;
};

}  // namespace perfregion::symbols
