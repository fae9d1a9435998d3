// What a recording says about its run as a whole.
#pragma once
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/recording/rank.hpp"

namespace perfregion {

struct Warning {
    std::string kind;
    std::string message;
    std::optional<std::string> region = std::nullopt;
};

// Both are absent where the end is not known.
struct Ending {
    std::optional<int> code;
    std::optional<int> signal;

    bool is_known() const { return code || signal; }
    bool is_failure() const { return signal || code.value_or(0) != 0; }
};

// An event that the launcher counted over the whole of a program that takes no library.
struct WholeCount {
    std::string event;
    std::string status;
    double coverage = 0;
    std::optional<uint64_t> value;
    std::optional<double> reach = std::nullopt;  // its core types' share of the time, if that is not all
};

struct Interval {
    uint64_t start_nanoseconds = 0;
    uint64_t end_nanoseconds = 0;
    std::vector<std::optional<uint64_t>> growth;  // one for each WholeCount
};

inline constexpr uint64_t kMostRepeats = 10'000;

// The runs that --repeat and --passes asked for. Each repeat makes all the passes.
struct Schedule {
    uint64_t repeats = 1;
    std::vector<std::string> passes;  // their lists of events
    uint64_t finished = 0;
    std::string stop;  // why the rest did not finish
};

struct Manifest {
    std::optional<uint64_t> run;  // absent only if the manifest is damaged
    std::vector<std::string> command;
    std::optional<std::string> cpu;
    std::optional<std::string> kernel;
    std::optional<std::string> host;
    std::optional<std::string> cache;   // the simulated geometry
    std::optional<uint32_t> simulator;  // the revision of its model; absent in the first
    std::vector<std::string> matched;   // patterns that found a function
    std::vector<std::string> searched;  // the files that they were looked for in
    std::filesystem::path live;
    Ending ending;
    std::vector<Warning> warnings;  // each only once
    std::vector<WholeCount> whole;
    std::vector<Interval> intervals;
    Schedule schedule;
    std::vector<std::string> metrics;  // as given to `run`
    bool is_job = false;               // all else is in its ranks' recordings
    std::optional<Rank> rank;          // of one of those
    std::optional<int32_t> pid;        // that the rank's launcher started
};

// A value with its backslashes and newlines back.
std::string unescaped(std::string_view value);

// Throws std::runtime_error, naming `file`, unless this is a manifest of a format that can be read.
Manifest parse_manifest(std::string_view text, const std::filesystem::path& file);

}  // namespace perfregion
