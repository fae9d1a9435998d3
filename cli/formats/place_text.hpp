// How ranks and hosts are named. Nothing here is escaped.
#pragma once
#include <string>

#include "cli/profile/run_facts.hpp"

namespace perfregion {

// Whether a process id may fail to say which process is meant.
inline bool has_places(const RunFacts& run) { return !run.ranks.empty() || !run.recordings.empty(); }

// "3", or "3 of job-2" where recordings were merged.
std::string rank_text(const RunFacts& run, const recorded::Place& place);

// "rank 3 on node7: ", to go before a process or a thread. Empty unless the run has places.
std::string place_prefix(const RunFacts& run, const recorded::Place& place);

}  // namespace perfregion
