// Sums processes into a Profile, one at a time, so that only the sums stay in memory.
#pragma once
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "cli/profile/chain_catalog.hpp"
#include "cli/profile/event_catalog.hpp"
#include "cli/profile/marker_cost.hpp"
#include "cli/profile/profile.hpp"
#include "cli/profile/warnings.hpp"

namespace perfregion {

class Aggregator {
public:
    // A series counts from `start_nanoseconds`, or else from the start of the first process.
    explicit Aggregator(Breakdown breakdown, uint64_t start_nanoseconds = 0) : series_(start_nanoseconds) {
        profile_.breakdown = breakdown;
    }

    // A rank's processes come one after the other.
    void add(const recorded::Process& process);
    // After those: one of several processes that launchers counted from outside.
    void add_whole_process(std::span<const WholeCount> counts, const ProfiledProcess& process);

    Profile finish(Manifest run, const std::vector<Warning>& file_warnings) &&;

private:
    // A region's parent, name, origin and chain, with SIZE_MAX for none.
    using RegionIndex = std::map<std::tuple<size_t, size_t, layout::Origin, size_t>, size_t>;

    // These return the profile's index for each of the process's thread parts, names and nodes.
    std::vector<size_t> add_threads(const recorded::Process& process);
    std::vector<size_t> add_names(const recorded::Process& process);
    static std::vector<size_t> add_paths(const recorded::Process& process, std::span<const size_t> names,
                                         std::span<const std::optional<size_t>> chains,
                                         std::vector<Region>& regions, RegionIndex& index);
    void add_to_region(Region& region, const NodeInContext& context, layout::ThreadProblem problem) const;
    void add_process(const ProfiledProcess& process);
    void add_whole_call(const Tally& call);
    void shrink_parts(std::vector<Region>& regions, std::vector<size_t> touched) const;
    void add_nodes(const recorded::Process& process, std::span<const size_t> threads,
                   std::span<const EventSource> sources);
    void add_to_program(const recorded::Process& process, std::span<const size_t> threads,
                        std::span<const EventSource> sources);

    Profile profile_;
    EventCatalog events_;
    ChainCatalog chains_;
    SeriesCatalog series_;
    std::shared_ptr<const SeriesSource> series_source_;  // of the process being added
    WarningCollector warnings_;
    MarkerCostCollector marker_cost_;
    std::unordered_map<std::string, size_t> name_by_text_;
    RegionIndex region_index_, sum_index_;
    std::optional<ProgramTotal> program_ = ProgramTotal{};
    std::map<std::pair<size_t, uint32_t>, size_t> rank_index_;  // by recording and number
    std::optional<size_t> rank_;                                // of the process being added
    std::optional<Region> whole_;
};

}  // namespace perfregion
