#pragma once
#include "binary/patching/patchable.hpp"
#include "binary/search/search.hpp"
#include "common/plan/layout.hpp"

namespace perfregion::planner {

// A hook that a pattern asks for. A function has up to two: its calls' and its laps'.
struct Target {
    const binary::Match* match;
    size_t pattern;         // the first that names it
    bool is_named_exactly;  // by any pattern
    layout::Origin origin;
    binary::Candidate verdict;
    plan::IntegerType ops_type{};

    bool is_refused() const { return verdict.method == binary::Method::refused; }
    void refuse(const char* reason) {
        verdict.method = binary::Method::refused;
        verdict.reason = reason;
    }
};

}  // namespace perfregion::planner
