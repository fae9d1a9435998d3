// What a profile and a report both say of a run as a whole.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/profile/coverage.hpp"
#include "cli/profile/tree.hpp"
#include "cli/recording/manifest.hpp"
#include "cli/recording/process.hpp"

namespace perfregion {

// What a process, or a run, shows of a counter: one that is not alive stayed at 0.
enum class Liveness { untried, doubtful, dead, alive };

struct ReportedEvent {
    std::string name;
    std::string canonical;
    layout::Nature nature = layout::Nature::other;
    bool available = true;  // some process had counters for it
    Status status = Status::measured;
    std::string reason;
    std::string substitution;  // the cause and the fix, if it stands in for hardware events
    std::optional<uint64_t> overhead;
    Liveness liveness = Liveness::untried;  // dead if it is so in any process
    bool uncorrected = false;               // see Gaps
    std::set<std::string> cores = {};       // the ids of the core types that counted it, in any process

    bool is_duration() const { return nature == layout::Nature::duration; }
};

struct ProfiledProcess {
    int32_t pid = 0;
    std::string name;
    bool running = false;
    recorded::Place place = {};
};

struct ProfiledThread {
    size_t process = 0;
    int32_t tid = 0;
    std::string name;
};

// The time that all markers and hooks took, skipped calls included.
struct MarkerCost : CallsAndTime {
    // The costliest name, among the hooks or the markers, whichever took longer.
    struct Culprit {
        bool is_hooked = false;
        bool mostly_skipped = false;  // its time went on skipped calls
        std::string name;
        uint64_t every = 1;
    };
    // Of the threads whose CPU time is known, when they last noted both. Only their ratio counts.
    double cpu_nanoseconds = 0;
    double cpu_nanoseconds_in_markers = 0;
    Culprit culprit;
};

// Which regions and parts are wanted. Callers are parts unless they make regions.
struct Breakdown {
    bool per_thread = false;
    bool per_process = false;
    Grouping grouping = Grouping::chain;
    bool distributions = false;  // of the single calls
};

// How --function would measure a function that --hot found.
struct HookAdvice {
    std::string pattern;   // empty if it cannot,
    std::string obstacle;  // and then why, as a clause
};

using RegionName = std::pair<std::string, layout::Origin>;

// Where processes differ, the largest stands for all.
inline void widen(Thinning& widest, Thinning other) {
    widest = {std::max(widest.skip, other.skip), std::max(widest.every, other.every)};
}

struct RunFacts {
    Manifest run;
    std::optional<layout::Mode> mode;
    bool all_threads = false;  // a region counts every thread of its process
    Breakdown breakdown;
    std::vector<ReportedEvent> events;
    std::vector<CallChain> chains;
    std::vector<ProfiledProcess> processes;
    std::vector<ProfiledThread> threads;
    std::vector<recorded::Place> ranks;   // those that have counts; each is where its first process ran
    std::vector<std::string> recordings;  // only where several were merged
    bool has_series = false;
    std::optional<std::string> since;  // the saved report that was subtracted
    Thinning thinning{0, 1};
    std::map<RegionName, Thinning> ruled_thinnings;  // where a pattern has set another
    size_t repeat = 1;                               // the runs that were averaged
    size_t passes = 1;
    uint64_t threads_from_start = 0;  // the program's total has the others from their first marker
    uint64_t late_teams = 0;  // with `all_threads`: processes that it has only from their first marker
    std::optional<MarkerCost> marker_cost;
    HotByEvent hot;                             // of the whole program; empty without --hot
    std::map<Site, HookAdvice> hook_advice;     // for its hottest functions, if no marker was reached
    std::optional<CallsAndTime> sampling_cost;  // its calls are samples
    bool running = false;
    std::vector<Warning> warnings;

    Thinning thinning_of(const RegionName& region) const {
        const auto ruled = ruled_thinnings.find(region);
        return ruled != ruled_thinnings.end() ? ruled->second : thinning;
    }
    bool is_simulated() const { return mode == layout::Mode::simulate; }
    bool compares_ranks() const { return ranks.size() > 1 && !since; }
};

}  // namespace perfregion
