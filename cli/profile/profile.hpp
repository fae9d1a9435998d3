// A run, summed: what every report is made from.
#pragma once
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/profile/frame.hpp"
#include "cli/profile/series.hpp"
#include "cli/profile/tally.hpp"
#include "cli/recording/manifest.hpp"
#include "cli/report/expression.hpp"

namespace perfregion {

enum class Status { measured, simulated, estimated, partial, not_counted, unsupported, denied };

inline constexpr size_t kTimeEvent = 0;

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

// What one thread, or one process, did in a region.
struct Part {
    size_t owner = 0;
    Tally tally;
};

// What all the processes of one rank did in a region: only as much as comparing ranks needs.
struct RankPart {
    struct Reading {
        int64_t net = 0;
        uint64_t whole_calls = 0;  // that were counted, on every core type
        bool scaled = false;
    };
    size_t owner = 0;
    uint64_t calls = 0;
    uint64_t outer_calls = 0;
    std::vector<Reading> events = {};  // lacks the trailing events that were never counted here
};

// How a region was reached.
struct CallChain {
    std::optional<Frame> site;   // of a marker
    std::vector<Frame> callers;  // nearest first
};

struct Region {
    size_t name = 0;
    layout::Origin origin = layout::Origin::marker;
    std::optional<size_t> chain;
    std::optional<size_t> parent;
    size_t depth = 0;
    Tally tally;
    std::vector<Part> per_thread;  // both in the order of their owners, and only on request
    std::vector<Part> per_process;
    std::vector<RankPart> per_rank;     // of the ranks that entered it, in their order
    std::map<size_t, Tally> per_chain;  // only in Profile::sums
    std::vector<Strand> series;
    uint64_t series_dropped = 0;  // calls that the series lacks
};

// The whole lives of the threads that reached a marker. Each is one call of the tally.
struct ProgramTotal {
    Tally tally;
    uint64_t threads_from_start = 0;  // the others are counted from their first marker
};

// The time that all markers and hooks took.
struct MarkerCost {
    // The costliest name, among the hooks or the markers, whichever took longer.
    struct Culprit {
        bool is_hooked = false;
        bool mostly_skipped = false;  // its time went on skipped calls
        std::string name;
    };
    uint64_t calls = 0;  // skipped ones included
    uint64_t nanoseconds = 0;
    // Of the threads whose CPU time is known, when they last noted both. Only their ratio counts.
    double cpu_nanoseconds = 0;
    double cpu_nanoseconds_in_markers = 0;
    Culprit culprit;
};

struct Breakdown {
    bool per_thread = false;
    bool per_process = false;
};

struct Profile {
    Manifest run;
    std::optional<layout::Mode> mode;
    Breakdown breakdown;
    std::vector<ReportedEvent> events;
    std::vector<ProfiledProcess> processes;
    std::vector<ProfiledThread> threads;
    std::vector<recorded::Place> ranks;   // those that have counts; each is where its first process ran
    std::vector<std::string> recordings;  // only where several were merged
    std::vector<std::string> names;
    std::vector<Region> regions;  // a parent comes before its children
    // The regions that were entered and their ancestors: depth first, in the order of their first calls.
    std::vector<size_t> tree_order;
    // With --callers, regions of one path differ in their chains. These two then have each path once.
    std::vector<CallChain> chains;
    std::vector<Region> sums;
    std::vector<size_t> sums_order;
    bool has_series = false;
    std::optional<std::string> since;  // the saved report that was subtracted
    uint64_t skip = 0;
    uint64_t every = 1;
    size_t repeat = 1;  // the runs that were averaged
    size_t passes = 1;
    size_t hidden_regions = 0;              // by --filter and --top
    std::vector<MetricDefinition> metrics;  // the user's
    std::optional<ProgramTotal> program;
    std::optional<MarkerCost> marker_cost;
    bool running = false;
    std::vector<Warning> warnings;
};

}  // namespace perfregion
