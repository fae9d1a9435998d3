// One process of a recording, copied out of its file. Every index in here is in range.
#pragma once
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/recording/call_log.hpp"
#include "common/base/strings.hpp"
#include "common/recording/origins.hpp"
#include "common/settings/rules.hpp"

namespace perfregion::recorded {

// Those of layout::EventRecord::cores.
inline std::set<std::string> core_ids_in(std::string_view list) {
    std::set<std::string> ids;
    while (!list.empty()) ids.emplace(take_field(list, ' '));
    return ids;
}

struct Event {
    std::string name;
    std::string canonical;
    std::string reason;
    layout::Availability availability = layout::Availability::counted;
    layout::Nature nature = layout::Nature::other;
    uint32_t column = layout::kNoColumn;  // set if and only if it is counted
    uint32_t groups = 0;
    bool misses_a_core_type = false;
    bool substitute = false;
    uint32_t groups_of_its_core_types = 0;  // 0 in older recordings
    std::string set = {};                   // see layout::EventRecord
    std::set<std::string> cores = {};
};

using layout::kOrigins;

struct Calibration {
    layout::Mode mode = layout::Mode::read;
    bool has_counters = false;
    std::vector<layout::ColumnCalibration> columns;
    uint64_t unknown_columns = 0;
    // For each column. A marker's costs stand in for those that the record lacks.
    std::array<std::vector<layout::OriginCalibration>, kOrigins> by_origin = {};
    bool tells_origins_apart = false;  // older recordings do not

    bool knows(uint32_t column) const { return (unknown_columns >> column & 1) == 0; }
    const layout::OriginCalibration& of(layout::Origin origin, uint32_t column) const {
        return by_origin[static_cast<size_t>(origin)][column];
    }
};

struct GroupTimes {
    uint64_t enabled = 0;
    uint64_t running = 0;
    uint64_t timed_calls = 0;
};

// Parts with the same serial make up one thread.
struct ThreadPart {
    uint64_t serial = 0;
    int32_t tid = 0;
    std::string name;
    std::optional<size_t> calibration;
    layout::ThreadProblem problem = layout::ThreadProblem::none;
    int32_t problem_error = 0;
    bool from_start = false;
    std::vector<uint64_t> totals;  // of the leading columns that are known
    std::vector<GroupTimes> groups;
    layout::ThreadTimes times{};
    bool alive_at_exit = false;
};

// With --all-threads, the count of a process that has exited. Its threads have only their time.
struct TeamTotals {
    bool from_start = false;
    std::vector<uint64_t> totals;  // for each column but time
    std::vector<GroupTimes> groups;
};

struct Column {
    uint64_t raw = 0;
    int64_t cost = 0;
    int64_t min = INT64_MAX;
    int64_t max = INT64_MIN;
};

// So many calls gave this corrected value: their own, or the middle of their bucket.
struct CallValue {
    uint64_t value = 0;
    uint32_t calls = 0;
    uint32_t column = 0;
};

struct Name {
    std::string text;
    layout::Origin origin = layout::Origin::marker;
    layout::RuleNumbers rules = {};
};

// PATTERN=VALUE
struct Rule {
    layout::Option option;
    std::string text;
    uint64_t count;
};

struct Module {
    std::string path;
    std::string build_id;  // its bytes

    auto operator<=>(const Module&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

struct CodeAddress {
    std::optional<size_t> module;
    uint64_t offset = 0;
};

struct Callers {
    std::vector<CodeAddress> addresses;
    uint32_t wanted = 0;
};

struct Node {
    uint64_t offset = 0;  // of its record
    size_t thread = 0;
    size_t name = 0;
    std::optional<size_t> parent;  // an earlier node
    std::optional<size_t> callers;
    uint64_t calls = 0;
    uint64_t skipped_calls = 0;
    uint64_t unfinished = 0;
    uint64_t ops = 0;
    uint64_t inner_calls = 0;  // at most `calls`
    uint64_t missed_calls = 0;
    uint64_t stray_ends = 0;
    uint64_t crossed = 0;
    uint64_t outlived = 0;
    layout::NodeDetails details{};
    std::vector<Column> columns;
    std::vector<GroupTimes> groups;
    std::vector<CallValue> call_values;  // in the order of their columns
    bool has_histogram = false;
    std::shared_ptr<const CallLog> series;  // null if no call was kept
};

// So many samples of one event, or so many simulated events, fell on one instruction.
struct HotCount {
    enum class Code : uint8_t { program, ours, kernel, lost, unattributed };

    uint64_t node = 0;  // the `offset` of the innermost region's node; 0, or any other, outside every region
    uint64_t address = 0;  // as its module's symbols give addresses
    uint64_t count = 0;
    std::optional<size_t> module;
    uint32_t event = 0;
    Code code = Code::program;
    bool is_edge = false;  // see hot_file.hpp
};

struct HotCounts {
    std::vector<std::string> events;
    bool is_exact = false;
    std::optional<uint64_t> cost;  // the nanoseconds that each sample added, if that was measured
    uint64_t period = 0;           // the events, or the nanoseconds, that a sample stands for
    bool has_all_threads = true;   // or else only those that reached a marker, from then on
    std::shared_ptr<const std::vector<Module>> modules;
    std::vector<HotCount> counts;
};

// Where a process ran.
struct Place {
    size_t recording = 0;  // among those that are merged
    std::optional<uint32_t> rank;
    std::string host;

    bool operator==(const Place&) const = default;
};

struct Process {
    Place place;
    layout::ProcessHeader header{};
    std::string name;
    bool running = false;
    std::vector<Event> events;
    std::vector<Calibration> calibrations;
    std::vector<ThreadPart> threads;
    std::optional<TeamTotals> team;
    std::vector<Rule> rules;
    std::vector<Name> names;
    std::vector<Module> modules;
    std::vector<Callers> callers;
    std::vector<Node> nodes;  // in the order of their offsets
    std::vector<HotCounts> hot;

    bool counts_all_threads() const { return header.all_threads != 0; }
    Thinning default_thinning() const { return {header.skip, header.every}; }
    Thinning thinning_of(const Name& region) const {
        return thinning_by(region.rules, rules, default_thinning());
    }
};

}  // namespace perfregion::recorded
