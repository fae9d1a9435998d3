#include "cli/formats/place_text.hpp"

#include <fmt/format.h>

namespace perfregion {

std::string rank_text(const RunFacts& run, const recorded::Place& place) {
    const std::string number = place.rank ? std::to_string(*place.rank) : "";
    return run.recordings.empty() ? number : fmt::format("{} of {}", number, run.recordings[place.recording]);
}

std::string place_prefix(const RunFacts& run, const recorded::Place& place) {
    if (!has_places(run)) return "";
    std::string text = place.rank               ? "rank " + rank_text(run, place)
                       : run.recordings.empty() ? "no rank"
                                                : run.recordings[place.recording];
    if (!place.host.empty()) text += " on " + place.host;
    return text + ": ";
}

}  // namespace perfregion
