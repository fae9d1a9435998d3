// Collects what went wrong in a run, and says each thing once.
#pragma once
#include <map>
#include <string>
#include <vector>

#include "cli/profile/event_warnings.hpp"
#include "cli/profile/other_threads.hpp"
#include "cli/profile/overlaps.hpp"
#include "cli/profile/profile.hpp"

namespace perfregion {

class WarningCollector {
public:
    void add(const recorded::Process& process);

    std::vector<Warning> finish(const Profile& profile) const;

    struct Unbalanced {
        uint64_t stray_ends = 0;
        uint64_t crossed = 0;
        uint64_t never_ended = 0;
        uint64_t abandoned = 0;        // those, less the hooked calls that were in progress at exit
        uint64_t ended_elsewhere = 0;  // on another thread; in none of the above
    };
    struct Occurrences {
        uint64_t count = 0;
        int error = 0;
    };

private:
    void add_unbalanced(const recorded::Process& process);

    EventWarningCollector events_;
    OtherThreadsCollector other_threads_;
    OverlapCollector overlaps_;
    std::map<RegionName, Unbalanced> unbalanced_;
    std::map<layout::ThreadProblem, Occurrences> thread_problems_;
    uint64_t null_names_ = 0;
    uint64_t past_limits_ = 0;
    uint64_t past_call_sites_ = 0;
    uint64_t too_reentrant_ = 0;
    Occurrences out_of_space_;
};

// Gives `slowed` and `uncalibrated` anew, and `other-threads` once, for a profile that has been made or
// changed.
void restate_cost_warnings(RunFacts& profile);

Warning no_markers_warning();
// Its markers may be still to come.
void reword_for_running_program(std::vector<Warning>& warnings);

// "1 call", "2 calls"
std::string counted_noun(uint64_t count, std::string_view noun);

}  // namespace perfregion
