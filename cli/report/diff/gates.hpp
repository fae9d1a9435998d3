// --fail-above and --fail-on-missing. A gate passes only on evidence: what cannot be compared is never taken
// for no change.
#pragma once

#include "cli/report/diff/comparison.hpp"

namespace perfregion::diff {

struct Gate {
    std::string name;               // of an event or another measure
    std::optional<double> percent;  // absent for the gate on regions that went

    static Gate on_missing() { return {"missing", std::nullopt}; }
};

// In the order of their exit statuses.
enum class GateResult { passed, failed, unjudged };

struct Judgement {
    Gate gate;
    GateResult result = GateResult::passed;
    std::optional<size_t> measure = std::nullopt;  // absent if the sides have none of that name in common
    // Among the comparison's regions.
    std::vector<size_t> unknown = {};
    std::vector<size_t> regressions = {};
};

// A list of NAME=N%. Several names may share a limit, as in a,b=2%. Throws std::invalid_argument.
std::vector<Gate> parse_gates(std::string_view text);

Judgement judge(const Comparison& comparison, const Gate& gate);

}  // namespace perfregion::diff
