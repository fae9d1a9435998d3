// The events of all processes, merged by name, and the calibration of the usual thread.
#pragma once
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "cli/profile/node_tally.hpp"
#include "cli/profile/profile.hpp"

namespace perfregion {

class EventCatalog {
public:
    EventCatalog();

    // Returns where this process keeps the events that it counted.
    std::vector<EventSource> add(const recorded::Process& process);

    // For an event that the launcher counted itself, after all processes. Returns its index.
    size_t add_from_outside(const std::string& name, Status status);

    // Takes one process's evidence.
    void add_liveness(size_t event, Liveness liveness) { entries_[event].seen.insert(liveness); }
    const ReportedEvent& event(size_t index) const { return entries_[index].event; }

    // Sets the mode and the events, whose statuses depend on the profile's regions.
    void finish(Profile& profile);

private:
    // Readers with counters sort after those without.
    using Reader = std::pair<bool, layout::Mode>;
    struct Overhead {
        uint64_t threads = 0;
        uint64_t value = 0;
    };
    struct Entry {
        ReportedEvent event;
        int authority = -1;  // of the process that described it
        std::map<Reader, Overhead> overheads;
        std::set<Liveness> seen;
        std::set<std::string> cores;
    };

    void add_calibrations(const recorded::Process& process, std::span<const EventSource> sources);

    std::vector<Entry> entries_;
    std::unordered_map<std::string, size_t> by_name_;
    std::map<Reader, uint64_t> threads_;
    std::optional<layout::Mode> planned_mode_;
};

}  // namespace perfregion
