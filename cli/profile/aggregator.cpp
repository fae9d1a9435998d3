#include "cli/profile/aggregator.hpp"

#include <algorithm>
#include <numeric>

#include "cli/profile/ranks.hpp"
#include "cli/profile/saturating.hpp"
#include "cli/profile/whole_process.hpp"
#include "cli/report/tree_order.hpp"

namespace perfregion {
namespace {

// Owners come in order.
Tally& tally_of(std::vector<Part>& parts, size_t owner) {
    if (parts.empty() || parts.back().owner != owner) parts.push_back({owner, {}});
    return parts.back().tally;
}

void add_children(std::vector<Part>& parents, const std::vector<Part>& children) {
    for (const Part& child : children) {
        const auto parent = std::ranges::lower_bound(parents, child.owner, {}, &Part::owner);
        if (parent != parents.end() && parent->owner == child.owner) add_child(parent->tally, child.tally);
    }
}

void link_children(std::vector<Region>& regions) {
    for (Region& region : regions) {
        const auto idle = [](const Part& part) { return !part.tally.entered(); };
        std::erase_if(region.per_thread, idle);
        std::erase_if(region.per_process, idle);
        if (!region.parent) continue;
        Region& parent = regions[*region.parent];
        add_child(parent.tally, region.tally);
        add_children(parent.per_thread, region.per_thread);
        add_children(parent.per_process, region.per_process);
    }
}

std::vector<CallsByOrigin> calls_below_each(const recorded::Process& process) {
    std::vector<CallsByOrigin> below(process.nodes.size());
    const auto add = [](Calls& sum, Calls more) {
        add_to(sum.measured, more.measured);
        add_to(sum.skipped, more.skipped);
    };
    for (size_t i = below.size(); i-- > 0;) {
        const recorded::Node& node = process.nodes[i];
        if (!node.parent) continue;
        CallsByOrigin& sums = below[*node.parent];
        for (size_t origin = 0; origin < sums.size(); ++origin) add(sums[origin], below[i][origin]);
        add(sums[static_cast<size_t>(process.names[node.name].origin)], {node.calls, node.skipped_calls});
    }
    return below;
}

}  // namespace

void Aggregator::add(const recorded::Process& process) {
    const std::vector<EventSource> sources = events_.add(process);
    warnings_.add(process);
    series_source_ = series_.add(process, sources);
    profile_.running = profile_.running || process.running;
    profile_.skip = std::max(profile_.skip, process.header.skip);
    profile_.every = std::max(profile_.every, process.header.every);
    if (process.threads.empty()) return;

    add_process({process.header.pid, process.name, process.running, process.place});
    const std::vector<size_t> threads = add_threads(process);
    add_nodes(process, threads, sources);
    add_to_program(process, threads, sources);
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

std::vector<size_t> Aggregator::add_threads(const recorded::Process& process) {
    std::unordered_map<uint64_t, size_t> by_serial;
    std::vector<size_t> indices;
    for (const recorded::ThreadPart& part : process.threads) {
        const auto [entry, is_new] = by_serial.try_emplace(part.serial, profile_.threads.size());
        if (is_new) profile_.threads.push_back({profile_.processes.size() - 1, part.tid, part.name});
        indices.push_back(entry->second);
    }
    return indices;
}

std::vector<size_t> Aggregator::add_names(const recorded::Process& process) {
    std::vector<size_t> names;
    for (const recorded::Name& name : process.names) {
        const auto [entry, is_new] = name_by_text_.try_emplace(name.text, profile_.names.size());
        if (is_new) profile_.names.push_back(name.text);
        names.push_back(entry->second);
    }
    return names;
}

// With no `chains`, the nodes of one path all go to one region.
std::vector<size_t> Aggregator::add_paths(const recorded::Process& process, std::span<const size_t> names,
                                          std::span<const std::optional<size_t>> chains,
                                          std::vector<Region>& regions, RegionIndex& index) {
    std::vector<size_t> places;
    for (const recorded::Node& node : process.nodes) {
        Region region;
        region.name = names[node.name];
        region.origin = process.names[node.name].origin;
        if (!chains.empty()) region.chain = chains[places.size()];
        if (node.parent) {
            region.parent = places[*node.parent];
            region.depth = regions[*region.parent].depth + 1;
        }
        const auto [entry, is_new] = index.try_emplace(
            {region.parent.value_or(SIZE_MAX), region.name, region.origin, region.chain.value_or(SIZE_MAX)},
            regions.size());
        if (is_new) regions.push_back(std::move(region));
        places.push_back(entry->second);
    }
    return places;
}

void Aggregator::add_nodes(const recorded::Process& process, std::span<const size_t> threads,
                           std::span<const EventSource> sources) {
    const std::vector<recorded::Node>& nodes = process.nodes;
    const std::vector<size_t> names = add_names(process);
    const std::vector<std::optional<size_t>> chains = chains_.add(process);
    if (profile_.sums.empty() && !process.callers.empty()) {
        // No earlier region has a chain, so each is its own sum.
        profile_.sums = profile_.regions;
        sum_index_ = region_index_;
    }
    const std::vector<size_t> regions = add_paths(process, names, chains, profile_.regions, region_index_);
    std::vector<size_t> sums;
    if (!profile_.sums.empty() || !process.callers.empty())
        sums = add_paths(process, names, {}, profile_.sums, sum_index_);

    const std::vector<CallsByOrigin> calls_below = calls_below_each(process);
    std::vector<size_t> by_thread(nodes.size());
    std::iota(by_thread.begin(), by_thread.end(), 0);
    std::ranges::stable_sort(by_thread, {}, [&](size_t i) { return threads[nodes[i].thread]; });

    for (const size_t i : by_thread) {
        const recorded::Node& node = nodes[i];
        const auto calibration = process.threads[node.thread].calibration;
        const NodeInContext context{node,
                                    threads[node.thread],
                                    calibration ? &process.calibrations[*calibration] : nullptr,
                                    process.names[node.name].origin,
                                    calls_below[i],
                                    sources,
                                    process.threads[node.thread].times.sees_off_cpu != 0};
        const layout::ThreadProblem problem = process.threads[node.thread].problem;
        add_to_region(profile_.regions[regions[i]], context, problem);
        if (sums.empty()) continue;
        add_to_region(profile_.sums[sums[i]], context, problem);
        if (const auto chain = chains[i]) add_node(profile_.sums[sums[i]].per_chain[*chain], context);
    }
    if (!profile_.breakdown.per_thread && !profile_.breakdown.per_process) return;
    shrink_parts(profile_.regions, regions);
    shrink_parts(profile_.sums, sums);
}

// The parts of the process just added are complete, and their distributions would be most of a job's memory.
void Aggregator::shrink_parts(std::vector<Region>& regions, std::vector<size_t> touched) const {
    const auto shrink = [](Part& part) {
        for (EventTally& event : part.tally.events) event.distribution.keep_only_median();
    };
    const size_t process = profile_.processes.size() - 1;
    std::ranges::sort(touched);
    touched.erase(std::unique(touched.begin(), touched.end()), touched.end());
    for (const size_t index : touched) {
        std::vector<Part>& threads = regions[index].per_thread;
        for (size_t i = threads.size(); i-- > 0 && profile_.threads[threads[i].owner].process == process;)
            shrink(threads[i]);
        if (!regions[index].per_process.empty()) shrink(regions[index].per_process.back());
    }
}

void Aggregator::add_to_region(Region& region, const NodeInContext& context,
                               layout::ThreadProblem problem) const {
    add_node(region.tally, context);
    if (series_source_) {
        const auto& calls = context.node.series;
        const bool interrupts = problem == layout::ThreadProblem::interrupted_marker;
        if (calls) region.series.push_back({calls, series_source_, context.thread, interrupts});
        add_to(region.series_dropped, context.node.calls - (calls ? calls->size() : 0));
    }
    if (profile_.breakdown.per_thread) add_node(tally_of(region.per_thread, context.thread), context);
    if (profile_.breakdown.per_process)
        add_node(tally_of(region.per_process, profile_.processes.size() - 1), context);
    if (!rank_) return;
    NodeInContext totals_only = context;
    totals_only.with_call_values = false;
    Tally tally;
    add_node(tally, totals_only);
    add_to_rank(region.per_rank, *rank_, tally);
}

void Aggregator::add_whole_call(const Tally& call) {
    if (!whole_) whole_.emplace();
    Tally& tally = whole_->tally;
    tally.whole_process = true;
    tally.ops = tally.outer_calls = ++tally.calls;
    for (size_t event = 0; event < call.events.size(); ++event)
        add_sums(event_in(tally, event), call.events[event]);
}

void Aggregator::add_whole_process(std::span<const WholeCount> counts, const ProfiledProcess& process) {
    const Tally call = whole_process_tally(counts, events_);
    add_process(process);
    add_whole_call(call);
    if (profile_.breakdown.per_process) whole_->per_process.push_back({profile_.processes.size() - 1, call});
    if (rank_) add_to_rank(whole_->per_rank, *rank_, call);
}

void Aggregator::add_to_program(const recorded::Process& process, std::span<const size_t> threads,
                                std::span<const EventSource> sources) {
    for (size_t i = 0; i < threads.size() && program_; ++i) {
        const recorded::ThreadPart& part = process.threads[i];
        // A signal handler's counts are within those of the thread that it interrupted.
        if (part.problem == layout::ThreadProblem::interrupted_marker) continue;
        if (part.totals.size() < process.header.columns) return program_.reset();

        Tally& tally = program_->tally;
        ++tally.outer_calls;
        if (part.from_start) ++program_->threads_from_start;
        for (const EventSource& source : sources) {
            add_reading(event_in(tally, source.event), source, {.raw = part.totals[source.column]},
                        part.groups, 1);
        }
    }
}

Profile Aggregator::finish(Manifest run, const std::vector<Warning>& file_warnings) && {
    if (!run.whole.empty()) add_whole_call(whole_process_tally(run.whole, events_));
    if (whole_) {
        whole_->name = profile_.names.size();
        profile_.names.emplace_back(kWholeProcessName);
        std::ranges::sort(whole_->per_rank, {}, &RankPart::owner);
        if (!profile_.sums.empty()) profile_.sums.push_back(*whole_);
        profile_.regions.push_back(std::move(*whole_));
    }
    link_children(profile_.regions);
    link_children(profile_.sums);
    profile_.sums_order = tree_order_of(profile_.sums);
    profile_.tree_order = tree_order_of(profile_.regions);
    events_.finish(profile_);
    if (program_ && program_->tally.outer_calls != 0) profile_.program = std::move(program_);

    profile_.marker_cost = marker_cost_.finish();
    profile_.run = std::move(run);
    drop_dead_counts(profile_);
    profile_.warnings = profile_.run.warnings;
    profile_.warnings.insert(profile_.warnings.end(), file_warnings.begin(), file_warnings.end());
    for (Warning& warning : warnings_.finish(profile_)) profile_.warnings.push_back(std::move(warning));
    restate_cost_warnings(profile_);
    profile_.has_series = series_.recorded();
    if (auto warning = series_.warning()) profile_.warnings.push_back(std::move(*warning));
    chains_.finish(profile_);
    if (profile_.regions.empty() && profile_.run.warnings.empty() && file_warnings.empty()) {
        profile_.warnings.push_back(no_markers_warning());
    }
    return std::move(profile_);
}

}  // namespace perfregion
