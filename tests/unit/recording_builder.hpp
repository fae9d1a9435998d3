// Writes recordings as the library would, from calls whose counts are known.
#pragma once
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/formats/formats.hpp"
#include "cli/profile/aggregator.hpp"
#include "cli/profile/load.hpp"
#include "cli/recording/process_parser.hpp"
#include "cli/report/report.hpp"
#include "common/recording/histogram.hpp"
#include "common/recording/layout.hpp"

namespace perfregion::testing {

inline constexpr uint64_t kRun = 0xabc;

// One process file. Its columns are time (a tick is a nanosecond), instructions and cycles, in two groups of
// which the events use the first.
class ProcessBuilder {
public:
    static constexpr uint32_t kColumns = 3;
    static constexpr uint32_t kGroups = 2;
    static constexpr uint64_t kOverhead = 20;
    static constexpr uint64_t kPair = 100;

    explicit ProcessBuilder(int pid = 7);

    template <class Record>
    Record& at(uint64_t offset) {
        return *reinterpret_cast<Record*>(reinterpret_cast<char*>(lines_.data()) + offset);
    }
    layout::ProcessHeader& header() { return at<layout::ProcessHeader>(0); }
    layout::EventRecord& event(uint32_t column) { return at<layout::EventRecord>(events_.at(column - 1)); }
    layout::NodeRecord& node(uint64_t offset) { return at<layout::NodeRecord>(offset); }

    // These are zeros, as in an older recording, until they are set.
    layout::ThreadTimes& times(uint64_t thread) { return at<layout::ThreadTimes>(thread + kThreadBytes); }
    layout::NodeDetails& details(uint64_t node) { return at<layout::NodeDetails>(node + kNodeBytes); }
    layout::CalibrationDetails& calibration_details() {
        return at<layout::CalibrationDetails>(calibration_ + kCalibrationBytes);
    }
    // For every column.
    void set_costs(layout::Origin origin, layout::OriginCalibration costs);
    // As if the column's counter had never counted, in a process of one node.
    void silence(uint32_t column, uint64_t thread, uint64_t node);

    uint64_t add_thread(int tid, std::string_view name = "app");
    uint64_t add_node(uint64_t thread, uint64_t parent, std::string_view name);
    // A marker's place and its callers, in no module.
    uint64_t add_callers(const std::vector<uint64_t>& addresses);
    // Each call reads `value + kOverhead` in every column.
    void add_calls(uint64_t node, const std::vector<int64_t>& values, uint64_t ops = 1);
    void add_missed_call(uint64_t node, int64_t time);
    void set_times(uint64_t node, uint32_t group, layout::GroupTotal times, uint64_t timed_calls);
    void end_thread(uint64_t thread, uint64_t total);

    std::string_view bytes() { return {&at<char>(0), header().used}; }

private:
    static constexpr size_t kColumnBytes = kColumns * sizeof(layout::ColumnTotals);
    static constexpr size_t kTotalsBytes = kColumnBytes + kGroups * sizeof(layout::GroupTotals);
    static constexpr size_t kNodeBytes =
        sizeof(layout::NodeRecord) + kTotalsBytes + sizeof(int64_t) * layout::kEarlyValues * kColumns;
    static constexpr size_t kThreadBytes =
        sizeof(layout::ThreadRecord) + kColumns * sizeof(uint64_t) + kGroups * sizeof(layout::GroupTotal);
    static constexpr size_t kCalibrationBytes =
        sizeof(layout::CalibrationRecord) + kColumns * sizeof(layout::ColumnCalibration);

    struct alignas(layout::kAlignment) Line {
        char bytes[layout::kAlignment];
    };
    uint64_t add_record(layout::Kind kind, size_t size);
    void add_call(uint64_t node, int64_t value, uint64_t ops, uint32_t columns);
    void add_sample(uint64_t node, int64_t value, uint32_t columns);

    std::vector<Line> lines_;
    std::vector<uint64_t> events_;
    uint64_t calibration_ = 0;
};

// A temporary directory with a manifest.
class RecordingFolder {
public:
    explicit RecordingFolder(std::string_view manifest_lines = "exit_code=0\n");
    RecordingFolder(const RecordingFolder&) = delete;
    RecordingFolder& operator=(const RecordingFolder&) = delete;
    ~RecordingFolder();

    std::filesystem::path write(const std::string& name, std::string_view bytes) const;

    std::filesystem::path path;
};

inline ProcessBuilder::ProcessBuilder(int pid) : lines_(sizeof(layout::ProcessHeader) / layout::kAlignment) {
    layout::ProcessHeader& start = header();
    start.magic = layout::kMagic;
    start.format = layout::kFormat;
    start.used = start.first_record = sizeof start;
    start.run = kRun;
    start.columns = kColumns;
    start.groups = kGroups;
    start.mode = layout::Mode::rdpmc;
    start.pid = pid;
    start.rate = {1, 1};
    for (const std::string_view name : {"instructions", "cycles"}) {
        events_.push_back(add_record(layout::Kind::event, sizeof(layout::EventRecord)));
        auto& record = at<layout::EventRecord>(events_.back());
        record.nature = name == "cycles" ? layout::Nature::cycles : layout::Nature::retired;
        record.column = events_.size();
        record.groups = 1;
        name.copy(record.name, name.size());
        std::string(name).append(":u").copy(record.canonical, sizeof record.canonical);
    }
    calibration_ = add_record(layout::Kind::calibration,
                              kCalibrationBytes + sizeof(layout::CalibrationDetails) +
                                  recorded::kOrigins * kColumns * sizeof(layout::OriginCalibration));
    auto& calibration = at<layout::CalibrationRecord>(calibration_);
    calibration.mode = layout::Mode::rdpmc;
    calibration.has_counters = 1;
    std::fill_n(layout::tail_of<layout::ColumnCalibration>(&calibration), kColumns,
                layout::ColumnCalibration{kOverhead, kPair, 0});
}

inline uint64_t ProcessBuilder::add_record(layout::Kind kind, size_t size) {
    const uint64_t offset = header().used;
    lines_.resize(lines_.size() + (size + layout::kAlignment - 1) / layout::kAlignment);
    header().used = lines_.size() * layout::kAlignment;
    at<layout::Record>(offset) = {static_cast<uint32_t>(header().used - offset), kind};
    return offset;
}

inline uint64_t ProcessBuilder::add_thread(int tid, std::string_view name) {
    const uint64_t offset = add_record(layout::Kind::thread, kThreadBytes + sizeof(layout::ThreadTimes));
    auto& thread = at<layout::ThreadRecord>(offset);
    thread.serial = offset;
    thread.tid = tid;
    thread.calibration = calibration_;
    name.copy(thread.name, sizeof thread.name);
    return offset;
}

inline uint64_t ProcessBuilder::add_node(uint64_t thread, uint64_t parent, std::string_view name) {
    const uint64_t text = add_record(layout::Kind::name, sizeof(layout::NameRecord) + name.size());
    at<layout::NameRecord>(text).length =
        name.copy(layout::tail_of<char>(&at<layout::NameRecord>(text)), name.size());
    const uint64_t offset = add_record(layout::Kind::node, kNodeBytes + sizeof(layout::NodeDetails));
    node(offset).thread = thread;
    node(offset).parent = parent;
    node(offset).name = text;
    std::fill_n(layout::tail_of<layout::ColumnTotals>(&node(offset)), kColumns,
                layout::ColumnTotals{{}, {}, {INT64_MAX, INT64_MAX}, {INT64_MIN, INT64_MIN}});
    return offset;
}

inline uint64_t ProcessBuilder::add_callers(const std::vector<uint64_t>& addresses) {
    const uint64_t offset =
        add_record(layout::Kind::callers,
                   sizeof(layout::CallersRecord) + addresses.size() * sizeof(layout::CodeAddress));
    auto& record = at<layout::CallersRecord>(offset);
    record.wanted = addresses.size() - 1;
    for (const uint64_t address : addresses)
        layout::tail_of<layout::CodeAddress>(&record)[record.count++] = {0, address};
    return offset;
}

inline void ProcessBuilder::add_sample(uint64_t offset, int64_t value, uint32_t columns) {
    if (node(offset).early_values < layout::kEarlyValues) {
        int64_t* call_value =
            layout::tail_of<int64_t>(&node(offset), kTotalsBytes) + kColumns * node(offset).early_values++;
        for (uint32_t column = 0; column < kColumns; ++column)
            call_value[column] = column < columns ? value : INT64_MIN;
        return;
    }
    const auto count = [&](uint32_t column, int64_t call_value) {
        auto* buckets = layout::tail_of<uint32_t>(&at<layout::HistogramRecord>(node(offset).histogram));
        if (call_value != INT64_MIN)
            ++buckets[column * histogram::kBuckets + histogram::bucket_of(call_value)];
    };
    if (node(offset).histogram == 0) {
        const uint64_t record =
            add_record(layout::Kind::histogram,
                       sizeof(layout::HistogramRecord) + sizeof(uint32_t) * kColumns * histogram::kBuckets);
        node(offset).histogram = record;
        for (uint32_t i = 0; i < layout::kEarlyValues * kColumns; ++i)
            count(i % kColumns, layout::tail_of<int64_t>(&node(offset), kTotalsBytes)[i]);
    }
    for (uint32_t column = 0; column < columns; ++column) count(column, value);
}

inline void ProcessBuilder::add_call(uint64_t offset, int64_t value, uint64_t ops, uint32_t columns) {
    add_sample(offset, value, columns);
    layout::NodeRecord& record = node(offset);
    const uint64_t from = record.calls & 1;
    const uint64_t to = from ^ 1;
    record.ops[to] = record.ops[from] + ops;
    for (uint32_t column = 0; column < kColumns; ++column) {
        layout::ColumnTotals& totals = layout::tail_of<layout::ColumnTotals>(&record)[column];
        const bool counted = column < columns;
        totals.raw[to] = totals.raw[from] + (counted ? value + kOverhead : 0);
        totals.cost[to] = totals.cost[from] + (counted ? int64_t{kOverhead} : 0);
        totals.min[to] = std::min(totals.min[from], counted ? value : INT64_MAX);
        totals.max[to] = std::max(totals.max[from], counted ? value : INT64_MIN);
    }
    ++record.begun;
    ++record.calls;
}

inline void ProcessBuilder::add_calls(uint64_t offset, const std::vector<int64_t>& values, uint64_t ops) {
    for (const int64_t value : values) add_call(offset, value, ops, kColumns);
}

inline void ProcessBuilder::add_missed_call(uint64_t offset, int64_t time) {
    add_call(offset, time, 1, 1);
    ++node(offset).missed_calls;
}

inline void ProcessBuilder::set_times(uint64_t offset, uint32_t group, layout::GroupTotal times,
                                      uint64_t timed_calls) {
    layout::tail_of<layout::GroupTotals>(&node(offset), kColumnBytes)[group] = {
        {times.enabled, times.enabled}, {times.running, times.running}, {timed_calls, timed_calls}};
}

inline void ProcessBuilder::end_thread(uint64_t thread, uint64_t total) {
    at<layout::ThreadRecord>(thread).totalled_columns = kColumns;
    std::fill_n(layout::tail_of<uint64_t>(&at<layout::ThreadRecord>(thread)), kColumns, total);
}

inline void ProcessBuilder::set_costs(layout::Origin origin, layout::OriginCalibration costs) {
    calibration_details().origins = recorded::kOrigins;
    auto* all = layout::tail_of<layout::OriginCalibration>(&calibration_details());
    std::fill_n(all + static_cast<size_t>(origin) * kColumns, kColumns, costs);
}

inline void ProcessBuilder::silence(uint32_t column, uint64_t thread, uint64_t offset) {
    layout::tail_of<layout::ColumnCalibration>(&at<layout::CalibrationRecord>(calibration_))[column] = {};
    layout::tail_of<uint64_t>(&at<layout::ThreadRecord>(thread))[column] = 0;
    layout::tail_of<layout::ColumnTotals>(&node(offset))[column] = {};
}

inline RecordingFolder::RecordingFolder(std::string_view manifest_lines) {
    std::string name = std::filesystem::temp_directory_path() / "perfregion-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    path = name;
    write("manifest",
          std::string("perfregion recording\nformat=1\nrun=abc\narg=./app\n").append(manifest_lines));
}

inline RecordingFolder::~RecordingFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
}

inline std::filesystem::path RecordingFolder::write(const std::string& name, std::string_view bytes) const {
    std::ofstream(path / name, std::ios::binary) << bytes;
    return path / name;
}

inline Profile profile_of(std::initializer_list<ProcessBuilder*> processes, Breakdown breakdown = {}) {
    Aggregator aggregator(breakdown);
    for (ProcessBuilder* builder : processes) {
        const ParsedProcess parsed = parse_process(builder->bytes(), false);
        if (!parsed.problem.empty()) throw std::runtime_error("the file " + parsed.problem);
        aggregator.add(parsed.process.value());
    }
    return std::move(aggregator).finish({}, {});
}

// These throw unless there is such a region. Events are numbered as the builder's columns are.
inline Report::Region region_named(const Report& report, std::string_view name) {
    for (const Report::Region& region : report.regions) {
        if (region.name == name) return region;
    }
    throw std::runtime_error("no region " + std::string(name));
}

inline Count count_in(const Report& report, std::string_view name, size_t event = 1) {
    return region_named(report, name).figures.counts.at(event);
}

inline Report report_of(std::initializer_list<ProcessBuilder*> processes, Breakdown breakdown = {}) {
    return perfregion::report_of(profile_of(processes, breakdown));
}

inline Report report_in(const std::filesystem::path& folder) {
    return perfregion::report_of(load_profile({&folder, 1}, {}));
}

inline std::vector<std::string> warnings_of(const RunFacts& run, std::string_view kind) {
    std::vector<std::string> messages;
    for (const Warning& warning : run.warnings) {
        if (warning.kind == kind) messages.push_back(warning.message);
    }
    return messages;
}

inline std::string rendered(const Report& report, std::string_view format, Page page = {}) {
    std::string text;
    Output out([&](std::string_view piece) { text += piece; }, page);
    std::ranges::find(kFormats, format, &Format::name)->write(report, out);
    out.flush();
    return text;
}

}  // namespace perfregion::testing
