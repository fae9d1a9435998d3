// How ranks and hosts are named. Nothing here is escaped.
#pragma once
#include <string>

#include "cli/profile/profile.hpp"

namespace perfregion {

// Whether a process id may fail to say which process is meant.
inline bool has_places(const Profile& profile) {
    return !profile.ranks.empty() || !profile.recordings.empty();
}

// "3", or "3 of job-2" where recordings were merged.
std::string rank_text(const Profile& profile, const recorded::Place& place);

// "rank 3 on node7: ", to go before a process or a thread. Empty unless the profile has places.
std::string place_prefix(const Profile& profile, const recorded::Place& place);

}  // namespace perfregion
