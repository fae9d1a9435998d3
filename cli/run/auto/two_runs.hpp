// --auto: a run that is sampled, and then one that measures what was picked from its samples.
#pragma once
#include "cli/run/auto/choice.hpp"
#include "cli/run/repeat/runner.hpp"

namespace perfregion::automatic {

struct Outcome {
    Finished finished;
    std::optional<Choice> choice;      // none if the first run failed, and `finished` is that
    std::vector<std::string> options;  // what the second run had beside the user's, as words of a command
};

// Only the last recording is kept. Throws a LaunchError.
Outcome sample_and_measure(const LaunchOptions& options, Repetition repetition);

}  // namespace perfregion::automatic
