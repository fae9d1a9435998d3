#include "cli/formats/place_text.hpp"

#include <fmt/core.h>

namespace perfregion {

std::string rank_text(const Profile& profile, const recorded::Place& place) {
    const std::string number = place.rank ? std::to_string(*place.rank) : "";
    return profile.recordings.empty() ? number
                                      : fmt::format("{} of {}", number, profile.recordings[place.recording]);
}

std::string place_prefix(const Profile& profile, const recorded::Place& place) {
    if (!has_places(profile)) return "";
    std::string text = place.rank                   ? "rank " + rank_text(profile, place)
                       : profile.recordings.empty() ? "no rank"
                                                    : profile.recordings[place.recording];
    if (!place.host.empty()) text += " on " + place.host;
    return text + ": ";
}

}  // namespace perfregion
