// For --all-threads: the whole count of a process. All of this holds the set-up lock.
#pragma once
#include "preload/counters/team.hpp"

namespace perfregion {

// All zeros has not begun.
class TeamTotal {
public:
    // Once the team is open. Only the first call counts.
    void begin(const Team& team, bool from_start);
    // Our own work, by column.
    void leave_out(const uint64_t* growth);
    // Nothing, if the counters were lost on the way.
    void record(const Team& team) const;

private:
    bool has_begun_;
    bool from_start_;
    uint32_t generation_;
    uint64_t left_out_[layout::kMaxColumns];
    uint64_t first_snapshot_[Shape::kMaxWords];
};

}  // namespace perfregion
