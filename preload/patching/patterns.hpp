// The patterns of --function, --lap and --loop, and what has become of each in this process.
#pragma once
#include <span>
#include <string_view>

#include "common/plan/layout.hpp"
#include "common/settings/settings.hpp"
#include "preload/planning/planner.hpp"

namespace perfregion {

struct Pattern {
    std::string_view text;
    layout::Origin origin;
    bool is_literal;  // see plan::Match
    bool has_matched;

    void add_to(Request& request) const;
};

// Once. It copies them out of the environment.
void keep_patterns(const Settings& settings);
std::span<const Pattern> patterns();

// Takes in what a plan says of them. Returns true if one is to be taken literally from now on.
bool note_matches(const plan::FilePlan& plan);

}  // namespace perfregion
