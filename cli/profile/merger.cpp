#include "cli/profile/merger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/profile/saturating.hpp"
#include "cli/profile/warnings.hpp"

namespace perfregion {
namespace {

template <class Sum>
Sum mean_over(size_t runs, Sum sum) {
    return static_cast<Sum>((Wide{sum} + runs / 2) / runs);
}

// Those that runs have in common.
void for_each_merged_tally(Profile& profile, const auto& visit) {
    for (Profile::Region& region : profile.regions) {
        visit(region.figures);
        if (!region.parts.contains(Key::caller)) continue;
        for (auto& part : region.parts[Key::caller]) visit(part.figures);
    }
    if (profile.program) visit(*profile.program);
}

}  // namespace

RunMerger::RunMerger(Profile first, size_t repeats)
    : merged_(std::move(first)),
      tree_(merged_.regions, merged_.chains, merged_.breakdown.grouping),
      repeats_(repeats),
      pass_of_event_(merged_.events.size()) {
    merged_.repeat = repeats;
    const RunPlace place{0, 0, add_events(merged_, 0)};
    for_each_merged_tally(merged_, [&](Tally& tally) {
        const Tally of_first = std::exchange(tally, {});
        add_tally(tally, of_first, place);
    });
}

void RunMerger::add(const Profile& run, size_t repeat, size_t pass) {
    const RunPlace place{repeat, pass, add_events(run, pass)};
    // More samples give better shares. Exact counts stay those of the first run.
    const bool is_sampled = !run.is_simulated();
    if (is_sampled) perfregion::add(merged_.hot, run.hot);
    const std::vector<size_t> regions = tree_.place_all(run.regions, run.chains);
    for (size_t i = 0; i < regions.size(); ++i) {
        Profile::Region& merged = merged_.regions[regions[i]];
        add_tally(merged.figures, run.regions[i].figures, place);
        if (is_sampled) perfregion::add(merged.hot, run.regions[i].hot);
        for (const auto& part : run.regions[i].parts_by(Key::caller))
            add_tally(merged.part(Key::caller, tree_.place(run.chains[part.owner])), part.figures, place);
    }
    if (!run.program) merged_.program.reset();
    if (merged_.program) add_tally(*merged_.program, *run.program, place);
    if (pass == 0) add_marker_cost(run.marker_cost);
    merged_.ruled_thinnings.insert(run.ruled_thinnings.begin(), run.ruled_thinnings.end());
    merged_.running = merged_.running || run.running;
    merged_.passes = std::max(merged_.passes, pass + 1);
    for (const Warning& warning : run.warnings) add_warning(warning);
}

void RunMerger::add_warning(const Warning& warning) {
    if (std::ranges::count(merged_.warnings, warning.message, &Warning::message) == 0)
        merged_.warnings.push_back(warning);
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
        events[place].cores.insert(event.cores.begin(), event.cores.end());
        places.push_back(place);
    }
    return places;
}

// Calls and time are those of the first pass.
void RunMerger::add_tally(Tally& merged, const Tally& tally, const RunPlace& place) const {
    if (place.pass == 0) {
        add_calls(merged, tally);
        merged.by_thread = {std::max(merged.by_thread.threads(), tally.by_thread.threads()),
                            saturated(Wide{merged.by_thread.elapsed()} + tally.by_thread.elapsed())};
    }
    merged.has_children = merged.has_children || tally.has_children;
    merged.children_stick_out = merged.children_stick_out || tally.children_stick_out;
    for (size_t event = 0; event < place.events.size(); ++event) {
        if (pass_of_event_[place.events[event]] != place.pass) continue;
        EventTally& sums = event_in(merged, place.events[event]);
        EventTally more = event < tally.events.size() ? tally.events[event] : EventTally{};
        more.net = std::max<int64_t>(more.net, 0);
        perfregion::add(sums, more);
        sums.runs.resize(repeats_);
        sums.runs[place.repeat] = {tally.calls, tally.outer_calls, tally.ops, at_least_zero(more.net)};
        if (more.calls == 0 && tally.outer_calls != 0) sums.runs[place.repeat].value.reset();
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

void RunMerger::compare_calls(const Profile::Region& region) {
    uint64_t fewest = UINT64_MAX;
    uint64_t most = 0;
    for (size_t event = 0; event < merged_.events.size(); ++event) {
        const std::vector<EventTally>& events = region.figures.events;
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
    const std::string& name = region.name;
    add_warning(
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
    for (const auto field : kCallSums) tally.*field = mean_of_calls(tally.*field);
    tally.by_thread = {tally.by_thread.threads(), mean(tally.by_thread.elapsed())};
    if (tally.off_cpu)
        tally.off_cpu = {mean_of_calls(tally.off_cpu->calls), mean(tally.off_cpu->nanoseconds)};
}

Profile RunMerger::finish() && {
    for (const Profile::Region& region : merged_.regions) compare_calls(region);
    for_each_merged_tally(merged_, [this](Tally& tally) { average(tally); });
    if (std::optional<MarkerCost>& cost = merged_.marker_cost) {
        cost->calls = mean_over(repeats_, cost->calls);
        cost->nanoseconds = mean_over(repeats_, cost->nanoseconds);
    }
    restate_cost_warnings(merged_);
    return std::move(merged_);
}

}  // namespace perfregion
