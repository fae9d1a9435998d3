#pragma once
#include "binary/patching/patchable.hpp"
#include "binary/search/search.hpp"
#include "common/plan/layout.hpp"
#include "common/recording/origins.hpp"

namespace perfregion::planner {

// A hook that a pattern asks for. A function has up to two: its calls' and its laps'.
struct Target {
    const binary::Match* match;
    size_t pattern;         // the first that names it
    bool is_named_exactly;  // by any pattern
    layout::Origin origin;
    binary::Candidate verdict;
    bool may_be_left_out;  // it is a coroutine's body, and the pattern has found the coroutine too
    plan::Operand ops{};
    plan::Operand split{};
    RuleNumbers rules{};

    std::string region() const { return std::string(layout::traits_of(origin).prefix) + match->region; }
    bool has_ops() const { return ops.source.from != OperandSource::nothing; }
    bool is_split() const { return split.source.from != OperandSource::nothing; }
    bool reads_operand() const { return has_ops() || is_split(); }
    bool is_refused() const { return verdict.method == binary::Method::refused; }
    void refuse(std::string reason) {
        verdict.method = binary::Method::refused;
        verdict.reason = std::move(reason);
    }
};

}  // namespace perfregion::planner
