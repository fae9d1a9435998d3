#include "cli/profile/overlaps.hpp"

#include <fmt/format.h>

namespace perfregion {

void OverlapCollector::add(const recorded::Process& process) {
    for (const recorded::Node& node : process.nodes) {
        if (node.details.overlapped_calls != 0) names_.insert(process.names[node.name].text);
    }
}

std::optional<Warning> OverlapCollector::warning() const {
    if (names_.empty()) return std::nullopt;
    const std::string& first = *names_.begin();
    const bool is_one = names_.size() == 1;
    const std::string more = is_one ? "" : fmt::format(" and {} more", names_.size() - 1);
    return Warning{
        "overlap",
        fmt::format("regions of different threads overlap, in \"{}\"{}. Each counts all threads, so "
                    "work is counted more than once, with the other threads' markers: measure on one "
                    "thread only, or drop --all-threads",
                    first, more),
        is_one ? std::optional(first) : std::nullopt};
}

}  // namespace perfregion
