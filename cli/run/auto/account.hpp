// What --auto says of its choice, and of what the choice turned out to cost.
#pragma once
#include <span>

#include "cli/profile/run_facts.hpp"
#include "cli/run/auto/choice.hpp"

namespace perfregion::automatic {

// These give whole lines.
std::string account_of(const Choice& choice);
// Empty if the second run kept within kMostSlowdown.
std::string overrun_of(const Choice& choice, const RunFacts& second_run);
std::string command_to_repeat(std::span<const std::string> arguments);

}  // namespace perfregion::automatic
