// Sums processes into a Profile, one at a time, so that only the sums stay in memory.
#pragma once
#include <string>
#include <unordered_map>
#include <vector>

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
    // These two return the profile's index for each of the process's thread parts, and for each of its nodes.
    std::vector<size_t> add_threads(const recorded::Process& process);
    std::vector<size_t> add_paths(const recorded::Process& process);
    void add_nodes(const recorded::Process& process, std::span<const size_t> threads,
                   std::span<const EventSource> sources);
    void add_to_program(const recorded::Process& process, std::span<const size_t> threads,
                        std::span<const EventSource> sources);

    Profile profile_;
    EventCatalog events_;
    WarningCollector warnings_;
    std::unordered_map<std::string, size_t> name_by_text_;
    std::unordered_map<uint64_t, size_t> region_by_parent_and_name_;
    std::optional<ProgramTotal> program_ = ProgramTotal{};
    std::optional<int> first_exit_code_;
};

}  // namespace perfregion
