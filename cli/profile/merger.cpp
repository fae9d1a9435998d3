#include "cli/profile/merger.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/profile/saturating.hpp"
#include "cli/profile/warnings.hpp"
#include "cli/report/tree_order.hpp"

namespace perfregion {
namespace {

std::string identity_of(const CallChain& chain) {
    std::string text;
    const auto add = [&](const Frame& frame) {
        text += fmt::format("{}\n{}\n{}\n", frame.module, frame.offset, frame.function);
    };
    if (chain.site) add(*chain.site);
    text += "<";
    std::ranges::for_each(chain.callers, add);
    return text;
}

template <class Sum>
Sum mean_over(size_t runs, Sum sum) {
    return static_cast<Sum>((Wide{sum} + runs / 2) / runs);
}

void for_each_tally(Profile& profile, const std::function<void(Tally&)>& visit) {
    for (std::vector<Region>* regions : {&profile.regions, &profile.sums}) {
        for (Region& region : *regions) {
            visit(region.tally);
            for (auto& [chain, tally] : region.per_chain) visit(tally);
        }
    }
    if (profile.program) visit(profile.program->tally);
}

// Enough of a profile to be merged. Its tallies leave `profile`.
Profile take_tallies(Profile& profile) {
    Profile taken;
    taken.events = profile.events;
    taken.names = profile.names;
    taken.chains = profile.chains;
    taken.regions = profile.regions;
    taken.sums = profile.sums;
    taken.program = profile.program;
    for_each_tally(profile, [](Tally& tally) { tally = {}; });
    return taken;
}

}  // namespace

// The first run's names, chains and regions are met in their own order, and so keep their indices.
RunMerger::RunMerger(Profile first, size_t repeats)
    : merged_(std::move(first)), repeats_(repeats), pass_of_event_(merged_.events.size()) {
    merged_.repeat = repeats;
    add(take_tallies(merged_), 0, 0);
}

void RunMerger::add(const Profile& run, size_t repeat, size_t pass) {
    const Places places{repeat, pass, add_events(run, pass), add_names(run), add_chains(run)};
    add_regions(merged_.regions, region_paths_, run.regions, places);
    add_regions(merged_.sums, sum_paths_, run.sums, places);
    if (!run.program) merged_.program.reset();
    if (merged_.program) add_tally(merged_.program->tally, run.program->tally, places);
    if (runs_ != 0 && pass == 0) add_marker_cost(run.marker_cost);
    merged_.running = merged_.running || run.running;
    merged_.passes = std::max(merged_.passes, pass + 1);
    ++runs_;
    for (const Warning& warning : run.warnings) {
        const auto same = [&](const Warning& known) { return known.message == warning.message; };
        if (std::ranges::none_of(merged_.warnings, same)) merged_.warnings.push_back(warning);
    }
}

std::vector<size_t> RunMerger::add_events(const Profile& run, size_t pass) {
    std::vector<ReportedEvent>& events = merged_.events;
    std::vector<size_t> places;
    for (const ReportedEvent& event : run.events) {
        const size_t place = std::ranges::find(events, event.name, &ReportedEvent::name) - events.begin();
        if (place == events.size()) {
            events.push_back(event);
            pass_of_event_.push_back(pass);
        } else if (pass_of_event_[place] == pass && event.status > events[place].status) {
            events[place].status = std::max(events[place].status, std::min(event.status, Status::partial));
            events[place].reason = "in some runs, " + event.reason;
        }
        events[place].uncorrected = events[place].uncorrected || event.uncorrected;
        places.push_back(place);
    }
    return places;
}

std::vector<size_t> RunMerger::add_names(const Profile& run) {
    std::vector<size_t> places;
    for (const std::string& name : run.names) {
        places.push_back(
            names_.try_emplace(name, runs_ == 0 ? places.size() : merged_.names.size()).first->second);
        if (places.back() == merged_.names.size()) merged_.names.push_back(name);
    }
    return places;
}

std::vector<size_t> RunMerger::add_chains(const Profile& run) {
    std::vector<size_t> places;
    for (const CallChain& chain : run.chains) {
        const size_t next = runs_ == 0 ? places.size() : merged_.chains.size();
        places.push_back(chains_.try_emplace(identity_of(chain), next).first->second);
        if (places.back() == merged_.chains.size()) merged_.chains.push_back(chain);
    }
    return places;
}

void RunMerger::add_regions(std::vector<Region>& merged, Paths& paths, const std::vector<Region>& regions,
                            const Places& places) const {
    std::vector<size_t> found;
    for (const Region& region : regions) {
        Region fresh;
        fresh.name = places.names[region.name];
        fresh.origin = region.origin;
        fresh.depth = region.depth;
        if (region.chain) fresh.chain = places.chains[*region.chain];
        if (region.parent) fresh.parent = found[*region.parent];
        const Paths::key_type path{fresh.parent.value_or(SIZE_MAX), fresh.name, fresh.origin,
                                   fresh.chain.value_or(SIZE_MAX)};
        found.push_back(paths.try_emplace(path, runs_ == 0 ? found.size() : merged.size()).first->second);
        if (found.back() == merged.size()) merged.push_back(std::move(fresh));

        Region& target = merged[found.back()];
        add_tally(target.tally, region.tally, places);
        for (const auto& [chain, tally] : region.per_chain)
            add_tally(target.per_chain[places.chains[chain]], tally, places);
    }
}

// Calls and time are those of the first pass.
void RunMerger::add_tally(Tally& merged, const Tally& tally, const Places& places) const {
    if (places.pass == 0) {
        if (tally.calls != 0) add_off_cpu(merged, tally.off_cpu);
        for (const auto sum : {&Tally::calls, &Tally::outer_calls, &Tally::unfinished, &Tally::skipped_calls,
                               &Tally::nested_calls, &Tally::ops})
            add_to(merged.*sum, tally.*sum);
        merged.threads = std::max(merged.threads, tally.threads);
    }
    merged.children_stick_out = merged.children_stick_out || tally.children_stick_out;
    merged.whole_process = merged.whole_process || tally.whole_process;
    for (size_t event = 0; event < places.events.size(); ++event) {
        if (pass_of_event_[places.events[event]] != places.pass) continue;
        EventTally& sums = event_in(merged, places.events[event]);
        sums.runs.resize(repeats_);
        RunReading& reading = sums.runs[places.repeat] = {tally.calls, tally.outer_calls, tally.ops};
        // A run that has no count still has the reason.
        if (event < tally.events.size()) add_gaps(sums.gaps, tally.events[event].gaps);
        if (event < tally.events.size() && tally.events[event].calls != 0) {
            add_sums(sums, tally.events[event]);
            reading.value = at_least_zero(tally.events[event].net);
        } else if (tally.outer_calls != 0) {
            reading.value.reset();
        }
    }
}

// The first run keeps the say in what cost most.
void RunMerger::add_marker_cost(const std::optional<MarkerCost>& more) {
    std::optional<MarkerCost>& sum = merged_.marker_cost;
    if (!sum || !more) return sum.reset();
    add_to(sum->calls, more->calls);
    add_to(sum->nanoseconds, more->nanoseconds);
    sum->cpu_nanoseconds += more->cpu_nanoseconds;
    sum->cpu_nanoseconds_in_markers += more->cpu_nanoseconds_in_markers;
}

void RunMerger::compare_calls(const Region& region) {
    uint64_t fewest = UINT64_MAX;
    uint64_t most = 0;
    for (size_t event = 0; event < merged_.events.size(); ++event) {
        const std::vector<EventTally>& events = region.tally.events;
        if (event >= events.size() || events[event].runs.empty()) {
            fewest = 0;
            continue;
        }
        for (const RunReading& run : events[event].runs) {
            fewest = std::min(fewest, run.calls);
            most = std::max(most, run.calls);
        }
    }
    if (fewest >= most) return;
    const std::string& name = merged_.names[region.name];
    merged_.warnings.push_back(
        {"calls-differ",
         fmt::format(
             "region \"{}\" made from {} to {} calls in the different {}, so their totals are not of the "
             "same work: compare the figures per call or per operation, or make the program repeatable",
             name, fewest, most, repeats_ == 1 ? "passes" : "runs"),
         name});
}

// A region that only some runs entered keeps at least one call.
void RunMerger::average(Tally& tally) const {
    const auto mean = [&](auto sum) { return mean_over(repeats_, sum); };
    const bool only_in_later_passes = tally.outer_calls == 0;
    for (EventTally& event : tally.events) {
        event.raw = mean(event.raw);
        event.net = mean(event.net);
        event.children = mean(event.children);
        event.uncertainty /= static_cast<double>(repeats_);
    }
    if (only_in_later_passes) {
        const auto counted =
            std::ranges::find_if(tally.events, [](const auto& event) { return event.calls != 0; });
        if (counted != tally.events.end()) {
            const RunReading all = sum_of(counted->runs);
            std::tie(tally.calls, tally.outer_calls, tally.ops) =
                std::tie(all.calls, all.outer_calls, all.ops);
        }
    }
    const auto mean_of_calls = [&](uint64_t sum) { return std::max(mean(sum), std::min<uint64_t>(sum, 1)); };
    for (uint64_t* sum : {&tally.calls, &tally.outer_calls, &tally.unfinished, &tally.skipped_calls,
                          &tally.nested_calls, &tally.ops})
        *sum = mean_of_calls(*sum);
    if (tally.off_cpu)
        tally.off_cpu = {mean_of_calls(tally.off_cpu->calls), mean(tally.off_cpu->nanoseconds)};
}

Profile RunMerger::finish() && {
    for (const Region& region : merged_.sums.empty() ? merged_.regions : merged_.sums) compare_calls(region);
    for_each_tally(merged_, [this](Tally& tally) { average(tally); });
    if (std::optional<MarkerCost>& cost = merged_.marker_cost) {
        cost->calls = mean_over(repeats_, cost->calls);
        cost->nanoseconds = mean_over(repeats_, cost->nanoseconds);
    }
    restate_cost_warnings(merged_);
    merged_.tree_order = tree_order_of(merged_.regions);
    merged_.sums_order = tree_order_of(merged_.sums);
    return std::move(merged_);
}

}  // namespace perfregion
