// --fail-above. A gate passes only on evidence: what cannot be compared is never taken for no change.
#pragma once
#include "cli/report/diff/comparison.hpp"

namespace perfregion::diff {

// EVENT=N%
std::optional<Gate> parse_gate(std::string_view text);

Judgement judge(const Comparison& comparison, const Gate& gate);

// The worst of its judgements.
int exit_status_of(const Comparison& comparison);

}  // namespace perfregion::diff
