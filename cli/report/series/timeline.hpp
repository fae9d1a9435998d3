// One event's calls in order, with the start of those that a chart points out.
#pragma once
#include <cstdint>
#include <vector>

#include "cli/profile/tree.hpp"

namespace perfregion {

struct Timeline {
    struct Call {
        uint64_t number = 0;    // from 1
        uint64_t start_ns = 0;  // from the start of the run
        uint64_t value = 0;
    };

    std::vector<uint64_t> values;
    std::vector<Call> ticks;     // the first call, and a few with round numbers
    std::vector<Call> greatest;  // greatest first; of equal ones, the earliest
};

// It has the calls that were kept, and that counted the event.
Timeline timeline_of(const TreeNode& region, size_t event);

}  // namespace perfregion
