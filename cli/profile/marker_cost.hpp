// What the markers and hooks cost the program, and what to do where that is much.
#pragma once
#include <map>
#include <optional>
#include <string>

#include "cli/profile/profile.hpp"

namespace perfregion {

class MarkerCostCollector {
public:
    void add(const recorded::Process& process);

    // Nothing if some thread's cost cannot be told, or no marker was reached.
    std::optional<MarkerCost> finish() const;

private:
    struct Spent {
        double measured = 0;  // nanoseconds
        double skipped = 0;
        uint64_t every = 1;
    };

    MarkerCost cost_;
    bool is_known_ = true;
    bool has_threads_ = false;
    std::map<std::pair<bool, std::string>, Spent> by_name_;  // by whether it is hooked, and by name
};

std::optional<Warning> slowed_warning(const RunFacts& profile);

}  // namespace perfregion
