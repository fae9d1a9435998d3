// Sums processes into a Profile, one at a time, so that only the sums stay in memory.
#pragma once
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "cli/analysis/chain_catalog.hpp"
#include "cli/analysis/event_catalog.hpp"
#include "cli/analysis/profile.hpp"
#include "cli/analysis/warnings.hpp"

namespace perfregion {

class Aggregator {
public:
    explicit Aggregator(Breakdown breakdown) { profile_.breakdown = breakdown; }

    void add(const recorded::Process& process);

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
    void add_to_region(Region& region, const NodeInContext& context, layout::Setback setback) const;
    void add_whole_process(std::span<const WholeCount> counts);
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
    std::unordered_map<std::string, size_t> name_by_text_;
    RegionIndex region_index_, sum_index_;
    std::optional<ProgramTotal> program_ = ProgramTotal{};
    std::optional<int> first_exit_code_;
};

}  // namespace perfregion
