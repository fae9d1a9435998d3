// What a JSON report says. Its numbers are finite and, but for metrics, from 0 to 2^64.
#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace perfregion::saved {

struct Event {
    std::string name;
    std::string canonical;
    std::string reason;
};

struct Count {
    std::string status = "not-counted";
    double coverage = 0;
    std::optional<double> value, raw, self;
    double uncertainty = 0;
    std::vector<double> runs;  // with --repeat

    // Whether the value stands for every call.
    bool is_complete() const {
        return value && (status == "measured" || status == "estimated" || status == "simulated");
    }
};

// `off_cpu` or `marker_cost`.
struct CallsAndTime {
    double calls = 0;
    double nanoseconds = 0;
};

struct Figures {
    double calls = 0;
    double skipped_calls = 0;
    double ops = 0;
    std::map<std::string, Count> counts;  // by the events' names
    std::map<std::string, double> metrics;
    std::optional<CallsAndTime> off_cpu;
};

// Adds other calls of the same region. Metrics cannot be added, and are dropped.
void add_figures(Figures& sum, const Figures& more);

using Path = std::vector<std::string>;
using Places = std::vector<std::pair<std::string, uint64_t>>;  // modules and offsets
using Parts = std::map<std::pair<int64_t, int64_t>, Figures>;  // by process and thread, or 0

struct Region {
    Path path;  // never empty
    std::string origin;
    Places chain;  // its site and callers
    Figures figures;
    std::optional<Parts> per_thread, per_process;
    std::optional<Parts> series;  // only the number of calls that it kept of each thread
};

struct Report {
    std::string source;  // where it came from, for messages
    std::string run;
    std::vector<std::string> command;
    std::string cpu, mode, cache;
    uint64_t repeat = 1;
    bool running = false;
    bool failed = false;  // by its exit code, or by a signal
    bool is_since = false;
    bool is_selection = false;  // some regions were left out on request
    size_t intervals = 0;
    std::vector<Event> events;
    std::optional<Figures> program;
    std::optional<CallsAndTime> marker_cost;
    std::vector<Region> regions;
    std::vector<std::pair<std::string, std::string>> warnings;  // kinds and messages
};

}  // namespace perfregion::saved
