#include "cli/run/auto/account.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/formats/numbers.hpp"
#include "cli/formats/text.hpp"
#include "cli/profile/marker_cost.hpp"

namespace perfregion::automatic {
namespace {

constexpr size_t kWidestName = 60;

std::string name_of(const Scope& scope) { return shortened(as_printable(scope.region), kWidestName); }

std::string line_for(double share, const std::string& text) {
    return fmt::format("  {:>6}  {}\n", format_percent(share), text);
}

std::string reason_for(const Omission& omission) {
    switch (omission.reason) {
    case Omission::Reason::obstacle: return as_printable(omission.scope.obstacle);
    case Omission::Reason::too_short:
        return omission.scope.is_loop ? "its runs seem too short" : "its calls seem too short";
    case Omission::Reason::too_dear: return "it seems to run too often";
    }
    return "";
}

}  // namespace

std::string account_of(const Choice& choice) {
    const std::string samples = format_count(choice.samples);
    if (choice.samples < kLeastSamples) {
        return fmt::format(
            "--auto picked nothing: the first run gave {} samples, and it takes {}. Give the "
            "program more work.\n",
            samples, kLeastSamples);
    }
    std::string text =
        choice.picks.empty()
            ? "--auto picked nothing: no hot function or loop can be hooked and is long enough.\n"
            : fmt::format(
                  "--auto picked these, which with all that they call held this much of {} samples:\n",
                  samples);
    for (const Pick& pick : choice.picks) text += line_for(pick.share, name_of(pick.scope));
    if (!choice.omissions.empty()) text += "It left out these, by their own samples:\n";
    for (const Omission& omission : choice.omissions) {
        const std::string stand_in = omission.stand_in ? "; see " + name_of(*omission.stand_in) : "";
        text += line_for(omission.share,
                         fmt::format("{}: {}{}", name_of(omission.scope), reason_for(omission), stand_in));
    }
    return text;
}

std::string overrun_of(const Choice& choice, const RunFacts& second_run) {
    if (!slowed_warning(second_run)) return "";
    const MarkerCost::Culprit& culprit = second_run.marker_cost->culprit;
    const auto is_culprit = [&](const Pick& pick) { return pick.scope.region == culprit.name; };
    const auto pick = std::ranges::find_if(choice.picks, is_culprit);
    if (!culprit.is_hooked || pick == choice.picks.end()) return "";
    return fmt::format("The second run was over {:.0f}% slower, and {} cost most: drop {} {}.\n",
                       100 * kMostSlowdown, name_of(pick->scope), pick->scope.is_loop ? "--loop" : "-f",
                       as_visible(shell_word(pick->scope.pattern)));
}

// Nothing in it is spelled out, so that it can be pasted.
std::string command_to_repeat(std::span<const std::string> arguments) {
    std::string command = "perfregion run";
    for (const std::string& word : arguments) command += " " + shell_word(word);
    return fmt::format("To repeat the second run:\n  {}\n", command);
}

}  // namespace perfregion::automatic
