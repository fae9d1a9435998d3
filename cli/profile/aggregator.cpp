#include "cli/profile/aggregator.hpp"

#include <numeric>
#include <unordered_map>

#include "cli/profile/chain_reader.hpp"
#include "cli/profile/exact_hot.hpp"
#include "cli/profile/saturating.hpp"
#include "cli/profile/whole_process.hpp"

namespace perfregion {
namespace {

// A job can have thousands of ranks, so a region keeps the part of only the latest.
void fold_rank(Profile::Region& region) {
    for (const auto& part : region.parts_by(Key::rank)) region.over_ranks.add(part.owner, part.figures);
    region.parts.erase(Key::rank);
}

}  // namespace

Aggregator::Aggregator(Breakdown breakdown, uint64_t start_nanoseconds,
                       const std::filesystem::path& recording)
    : tree_(profile_.regions, profile_.chains, breakdown.grouping),
      hot_(symbolizer_, recording),
      series_(start_nanoseconds) {
    profile_.breakdown = breakdown;
    profile_.program.emplace();
}

void Aggregator::add(const recorded::Process& process) {
    const std::vector<EventSource> sources = events_.add(process);
    warnings_.add(process);
    series_source_ = series_.add(process, sources);
    profile_.running = profile_.running || process.running;
    profile_.all_threads = profile_.all_threads || process.counts_all_threads();
    rules_.add(process, profile_);
    if (process.threads.empty()) return add_hot(process.hot);

    add_process({process.header.pid, process.name, process.running, process.place});
    add_nodes(process, sources);
    add_to_program(process, sources);
    marker_cost_.add(process);
}

void Aggregator::add_process(const ProfiledProcess& process) {
    profile_.processes.push_back(process);
    rank_.reset();
    if (!process.place.rank) return;
    const auto [entry, is_new] =
        rank_index_.try_emplace({process.place.recording, *process.place.rank}, profile_.ranks.size());
    if (is_new) profile_.ranks.push_back(process.place);
    rank_ = entry->second;
}

std::vector<Aggregator::Destination> Aggregator::place_nodes(const recorded::Process& process) {
    std::unordered_map<uint64_t, size_t> threads;  // by serial
    for (const recorded::ThreadPart& part : process.threads) {
        if (threads.try_emplace(part.serial, profile_.threads.size()).second)
            profile_.threads.push_back({profile_.processes.size() - 1, part.tid, part.name});
    }
    std::map<std::pair<size_t, bool>, size_t> chains;
    std::vector<Destination> destinations;
    destinations.reserve(process.nodes.size());
    for (const recorded::Node& node : process.nodes) {
        Label label{process.names[node.name].text, process.names[node.name].origin};
        if (node.callers) {
            const bool has_site = !traits_of(label.origin).is_hooked;
            const auto [entry, is_new] = chains.try_emplace({*node.callers, has_site});
            if (is_new)
                entry->second =
                    tree_.place(chain_of(process, process.callers[*node.callers], has_site, symbolizer_));
            label.chain = entry->second;
        }
        const auto parent = node.parent ? std::optional(destinations[*node.parent].region) : std::nullopt;
        destinations.push_back(
            {tree_.place(parent, label), threads.at(process.threads[node.thread].serial), label.chain});
    }
    return destinations;
}

void Aggregator::for_each_tally(const Destination& destination, const auto& visit) {
    const Breakdown& wanted = profile_.breakdown;
    Profile::Region& region = profile_.regions[destination.region];
    visit(region.figures);
    if (destination.chain && wanted.grouping != Grouping::chain)
        visit(region.part(Key::caller, *destination.chain));
    if (wanted.per_process) visit(region.part(Key::process, profile_.processes.size() - 1));
    if (wanted.per_thread && destination.thread) visit(region.part(Key::thread, *destination.thread));
    if (!rank_) return;
    const auto earlier = region.parts_by(Key::rank);
    if (!earlier.empty() && earlier.front().owner != *rank_) fold_rank(region);
    visit(region.part(Key::rank, *rank_));
}

void Aggregator::add_nodes(const recorded::Process& process, std::span<const EventSource> sources) {
    const std::vector<recorded::Node>& nodes = process.nodes;
    const std::vector<Destination> destinations = place_nodes(process);
    const std::vector<CallsByOrigin> calls_below = calls_below_each(process);
    std::vector<size_t> regions;
    regions.reserve(nodes.size());
    for (const Destination& destination : destinations) regions.push_back(destination.region);

    const std::vector<double> sampling_nanoseconds =
        hot_.add(reconciled_hot(process), nodes, regions, profile_);

    std::vector<size_t> by_thread(nodes.size());
    std::iota(by_thread.begin(), by_thread.end(), 0);
    std::ranges::stable_sort(by_thread, {}, [&](size_t i) { return destinations[i].thread; });
    for (const size_t i : by_thread) {
        const recorded::Node& node = nodes[i];
        const recorded::ThreadPart& part = process.threads[node.thread];
        const size_t thread = destinations[i].thread.value_or(0);
        Tally tally =
            tally_of({node, part.calibration ? &process.calibrations[*part.calibration] : nullptr,
                      process.names[node.name].origin, calls_below[i], sources, part.times.sees_off_cpu != 0,
                      sampling_nanoseconds[i], process.counts_all_threads()});
        if (node.parent)
            for_each_tally(destinations[*node.parent], [&](Tally& sum) { add_child(sum, tally); });
        const bool is_recursive =
            profile_.breakdown.grouping == Grouping::name &&
            repeats_an_ancestor(nodes, regions, i, [](const recorded::Node& other) { return other.calls; });
        if (is_recursive) tally = as_recursive(tally);
        for_each_tally(destinations[i], [&](Tally& sum) { perfregion::add(sum, tally, thread); });

        if (!series_source_) continue;
        Profile::Region& region = profile_.regions[regions[i]];
        const bool interrupts = part.problem == layout::ThreadProblem::interrupted_marker;
        if (node.series) region.series.push_back({node.series, series_source_, thread, interrupts});
        add_to(region.series_dropped, node.calls - (node.series ? node.series->size() : 0));
    }
    if (profile_.breakdown.per_thread || profile_.breakdown.per_process) shrink_parts(std::move(regions));
}

// The parts of the process just added are complete, and their distributions would be most of a job's memory.
void Aggregator::shrink_parts(std::vector<size_t> regions) {
    const size_t process = profile_.processes.size() - 1;
    const size_t first_thread =
        std::ranges::lower_bound(profile_.threads, process, {}, &ProfiledThread::process) -
        profile_.threads.begin();
    std::ranges::sort(regions);
    regions.erase(std::unique(regions.begin(), regions.end()), regions.end());
    for (const size_t index : regions) {
        for (auto& [key, parts] : profile_.regions[index].parts) {
            if (key != Key::process && key != Key::thread) continue;
            const size_t first = key == Key::process ? process : first_thread;
            for (size_t i = parts.size(); i-- > 0 && parts[i].owner >= first;) {
                for (EventTally& event : parts[i].figures.events) event.distribution.shrink();
            }
        }
    }
}

size_t Aggregator::whole_process_region() {
    return tree_.place(std::nullopt, {.name = kWholeProcessName, .is_whole_process = true});
}

void Aggregator::add_whole_process(std::span<const WholeCount> counts, const ProfiledProcess& process) {
    const Tally call = whole_process_tally(counts, events_);
    add_process(process);
    for_each_tally({whole_process_region()},
                   [&](Tally& sum) { perfregion::add(sum, call, profile_.processes.size()); });
}

void Aggregator::add_to_program(const recorded::Process& process, std::span<const EventSource> sources) {
    const bool by_team = process.counts_all_threads() && process.header.columns > 1;
    if (!profile_.program || (by_team && !process.team)) return profile_.program.reset();
    const size_t columns_by_thread = by_team ? 1 : process.header.columns;
    const uint64_t earlier_threads = profile_.program->outer_calls;
    for (const recorded::ThreadPart& part : process.threads) {
        // A signal handler's counts are within those of the thread that it interrupted.
        if (part.problem == layout::ThreadProblem::interrupted_marker) continue;
        if (part.totals.size() < columns_by_thread) return profile_.program.reset();
        ++profile_.program->outer_calls;
        if (part.from_start) ++profile_.threads_from_start;
        for (const EventSource& source : sources) {
            if (source.column >= columns_by_thread) continue;
            add_reading(event_in(*profile_.program, source.event), source,
                        {.raw = part.totals[source.column]}, part.groups, 1);
        }
    }
    if (by_team) add_team_to_program(*process.team, profile_.program->outer_calls - earlier_threads, sources);
}

// Each thread with markers is one call of the program, and the team's reading stands for them all.
void Aggregator::add_team_to_program(recorded::TeamTotals team, uint64_t threads,
                                     std::span<const EventSource> sources) {
    if (!team.from_start) ++profile_.late_teams;
    for (recorded::GroupTimes& group : team.groups) group.timed_calls = threads;
    for (const EventSource& source : sources) {
        if (source.column == layout::kTimeColumn) continue;
        add_reading(event_in(*profile_.program, source.event), source, {.raw = team.totals[source.column]},
                    team.groups, threads);
    }
}

Profile Aggregator::finish(Manifest run, const std::vector<Warning>& file_warnings) && {
    if (!run.whole.empty()) {
        const Tally call = whole_process_tally(run.whole, events_);
        perfregion::add(profile_.regions[whole_process_region()].figures, call, 0);
    }
    events_.finish(profile_);
    for (Profile::Region& region : profile_.regions) {
        fold_rank(region);
        region.over_ranks.finish(profile_.ranks.size(), profile_.is_simulated());
        region.drop_idle_parts();
    }
    if (profile_.program && profile_.program->outer_calls == 0) profile_.program.reset();
    profile_.marker_cost = marker_cost_.finish();
    profile_.has_series = series_.recorded();
    profile_.run = std::move(run);
    drop_dead_counts(profile_);

    std::vector<Warning>& warnings = profile_.warnings = profile_.run.warnings;
    warnings.insert(warnings.end(), file_warnings.begin(), file_warnings.end());
    const bool is_unexplained = profile_.regions.empty() && warnings.empty() && profile_.hot.empty();
    for (Warning& warning : warnings_.finish(profile_)) warnings.push_back(std::move(warning));
    for (Warning& warning : rules_.warnings(profile_)) warnings.push_back(std::move(warning));
    restate_cost_warnings(profile_);
    if (auto warning = series_.warning()) warnings.push_back(std::move(*warning));
    hot_.finish(profile_);
    for (const std::string& problem : symbolizer_.problems()) warnings.push_back({"symbols", problem});
    if (is_unexplained) warnings.push_back(no_markers_warning());
    return std::move(profile_);
}

}  // namespace perfregion
