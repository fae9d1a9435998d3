#include "cli/profile/event_catalog.hpp"

#include <algorithm>
#include <tuple>

#include "cli/profile/dead_counters.hpp"
#include "cli/profile/saturating.hpp"
#include "cli/profile/scaling.hpp"
#include "events/simulated.hpp"

namespace perfregion {
namespace {

Status status_of(layout::Availability availability) {
    switch (availability) {
    case layout::Availability::counted: return Status::measured;
    case layout::Availability::unsupported: return Status::unsupported;
    case layout::Availability::denied: return Status::denied;
    default: return Status::not_counted;
    }
}

ReportedEvent described(const recorded::Event& event) {
    const bool counted = event.availability == layout::Availability::counted;
    const bool stands_in = event.substitute && counted;
    return {event.name,
            event.canonical,
            event.nature,
            counted,
            status_of(event.availability),
            counted ? "" : event.reason,
            stands_in ? event.reason : "",
            std::nullopt};
}

// An event is as good as its worst region, but is not-counted only if no region has it.
void settle_status(Profile& profile, size_t index) {
    std::optional<Coverage> worst;
    bool counted_somewhere = false;
    for (const Profile::Region& region : profile.regions) {
        if (region.figures.outer_calls == 0) continue;
        if (index < region.figures.events.size() && region.figures.events[index].gaps.uncorrected)
            profile.events[index].uncorrected = true;
        const Coverage count = coverage_in(profile, region.figures, index);
        counted_somewhere = counted_somewhere || count.status != Status::not_counted;
        if (!worst || count.status > worst->status) worst = count;
    }
    if (!worst) return;
    ReportedEvent& event = profile.events[index];
    const bool mixed = counted_somewhere && worst->status == Status::not_counted;
    event.status = mixed ? Status::partial : worst->status;
    event.reason =
        std::string(mixed ? "in some regions, " : "").append(worst->reason != nullptr ? worst->reason : "");
}

// A counter that is dead in one process, and counted in none, is dead in those too short to show it.
void settle_liveness(ReportedEvent& event, const std::set<Liveness>& seen) {
    if (seen.empty()) return;
    event.liveness = seen.contains(Liveness::dead) ? Liveness::dead : *seen.rbegin();
    if (*seen.rbegin() != Liveness::dead) return;
    event.available = false;
    event.status = Status::not_counted;
    event.reason = kDeadReason;
    event.overhead.reset();
}

}  // namespace

EventCatalog::EventCatalog() : entries_(1), by_name_{{"time", kTimeEvent}} {
    ReportedEvent& time = entries_[kTimeEvent].event;
    time.name = time.canonical = "time";
    time.nature = layout::Nature::duration;
}

std::vector<EventSource> EventCatalog::add(const recorded::Process& process) {
    if (!planned_mode_ && process.header.mode != layout::Mode::automatic) planned_mode_ = process.header.mode;
    std::vector<EventSource> sources;
    const layout::ClockRate rate = clock_rate_of(process.header);
    if (process.header.mode == layout::Mode::simulate) {
        ReportedEvent& time = entries_[kTimeEvent].event;
        time.available = false;
        time.status = Status::unsupported;
        time.reason = simulator::kNoTime;
    } else if (rate.ticks != 0) {
        sources.push_back({kTimeEvent, layout::kTimeColumn, layout::Nature::duration, rate});
    }

    for (const recorded::Event& event : process.events) {
        const size_t index = by_name_.try_emplace(event.name, entries_.size()).first->second;
        if (index == entries_.size()) entries_.emplace_back();
        const auto same = [&](const EventSource& source) { return source.event == index; };
        if (index == kTimeEvent || std::any_of(sources.begin(), sources.end(), same)) continue;

        // What a process found outweighs what the launcher foresaw, and a success outweighs a failure.
        const bool counted = event.column != layout::kNoColumn;
        const int authority = (process.threads.empty() ? 0 : 2) + (counted ? 1 : 0);
        if (authority > entries_[index].authority) {
            entries_[index].authority = authority;
            entries_[index].event = described(event);
        }
        if (!counted) continue;
        entries_[index].cores.insert(event.cores.begin(), event.cores.end());
        sources.push_back({index, event.column, event.nature, kUnconverted, event.groups,
                           event.misses_a_core_type, event.groups_of_its_core_types});
        sources.back().counts_faults =
            event.canonical.starts_with("page-faults:") || event.canonical.starts_with("minor-faults:");
        if (process.threads.empty()) continue;
        const Liveness liveness = liveness_in(process, described(event), sources.back());
        sources.back().is_dead = liveness == Liveness::dead;
        add_liveness(index, liveness);
    }
    add_calibrations(process, sources);
    return sources;
}

size_t EventCatalog::add_from_outside(const std::string& name, Status status) {
    const auto [entry, is_new] = by_name_.try_emplace(name, entries_.size());
    if (is_new) entries_.emplace_back();
    ReportedEvent& event = entries_[entry->second].event;
    if (is_new) event.name = event.canonical = name;
    if (status < Status::unsupported) {
        event.available = true;
    } else if (threads_.empty() && event.available) {
        event.available = false;
        event.status = status;
        event.reason = status == Status::denied ? "the kernel refuses it" : "this machine lacks it";
    }
    return entry->second;
}

void EventCatalog::add_calibrations(const recorded::Process& process, std::span<const EventSource> sources) {
    std::vector<uint64_t> users(process.calibrations.size());
    for (const recorded::ThreadPart& thread : process.threads) {
        if (thread.calibration && thread.problem != layout::ThreadProblem::interrupted_marker)
            ++users[*thread.calibration];
    }
    for (size_t i = 0; i < users.size(); ++i) {
        if (users[i] == 0) continue;
        const recorded::Calibration& calibration = process.calibrations[i];
        const Reader reader{calibration.has_counters, calibration.mode};
        threads_[reader] += users[i];
        for (const EventSource& source : sources) {
            if (!calibration.has_counters && source.event != kTimeEvent) continue;
            if (source.is_dead || !calibration.knows(source.column)) continue;
            Overhead& usual = entries_[source.event].overheads[reader];
            const int64_t overhead =
                converted(saturated(calibration.columns[source.column].overhead), source.rate);
            if (users[i] > usual.threads) usual = {users[i], at_least_zero(overhead)};
        }
    }
}

void EventCatalog::finish(Profile& profile) {
    const auto usual = std::ranges::max_element(threads_, {}, [this](const auto& entry) {
        const auto& [has_counters, mode] = entry.first;
        return std::tuple(has_counters, entry.second, mode == planned_mode_);
    });
    const bool calibrated = usual != threads_.end();
    profile.mode = calibrated && usual->first.first ? usual->first.second : planned_mode_;
    for (Entry& entry : entries_) {
        if (calibrated && entry.overheads.contains(usual->first))
            entry.event.overhead = entry.overheads[usual->first].value;
        entry.event.cores = std::move(entry.cores);
        settle_liveness(entry.event, entry.seen);
        profile.events.push_back(std::move(entry.event));
        if (!profile.events.back().available) continue;
        if (profile.mode == layout::Mode::simulate) profile.events.back().status = Status::simulated;
        settle_status(profile, profile.events.size() - 1);
    }
}

}  // namespace perfregion
