// Sums processes into a Profile, one at a time, so that only the sums stay in memory.
#pragma once

#include "cli/profile/event_catalog.hpp"
#include "cli/profile/hot_catalog.hpp"
#include "cli/profile/marker_cost.hpp"
#include "cli/profile/profile.hpp"
#include "cli/profile/rules.hpp"
#include "cli/profile/symbolizer.hpp"
#include "cli/profile/warnings.hpp"

namespace perfregion {

class Aggregator {
public:
    // A series counts from `start_nanoseconds`, or else from the start of the first process.
    // The names of hot code are kept in `recording`.
    explicit Aggregator(Breakdown breakdown, uint64_t start_nanoseconds = 0,
                        const std::filesystem::path& recording = {});
    Aggregator(const Aggregator&) = delete;
    Aggregator& operator=(const Aggregator&) = delete;

    // A rank's processes come one after the other.
    void add(const recorded::Process& process);
    // After those: one of several processes that launchers counted from outside.
    void add_whole_process(std::span<const WholeCount> counts, const ProfiledProcess& process);

    // Those of no process that was added.
    void add_hot(std::span<const recorded::HotCounts> counts) { hot_.add(counts, {}, {}, profile_); }

    Profile finish(Manifest run, const std::vector<Warning>& file_warnings) &&;

private:
    // Where the calls of a node go: a region, and its parts for these owners and the latest process.
    struct Destination {
        size_t region = 0;
        std::optional<size_t> thread = std::nullopt;
        std::optional<size_t> chain = std::nullopt;
    };

    void add_process(const ProfiledProcess& process);
    std::vector<Destination> place_nodes(const recorded::Process& process);
    void for_each_tally(const Destination& destination, const auto& visit);
    void add_nodes(const recorded::Process& process, std::span<const EventSource> sources);
    void shrink_parts(std::vector<size_t> regions);
    void add_to_program(const recorded::Process& process, std::span<const EventSource> sources);
    void add_team_to_program(recorded::TeamTotals team, uint64_t threads,
                             std::span<const EventSource> sources);
    size_t whole_process_region();

    Profile profile_;
    TreeIndex<Profile::Region> tree_;
    EventCatalog events_;
    Symbolizer symbolizer_;
    HotCatalog hot_;
    SeriesCatalog series_;
    WarningCollector warnings_;
    RuleCollector rules_;
    MarkerCostCollector marker_cost_;
    std::map<std::pair<size_t, uint32_t>, size_t> rank_index_;  // by recording and number
    // These are of the process being added.
    std::optional<size_t> rank_;
    std::shared_ptr<const SeriesSource> series_source_;
};

}  // namespace perfregion
