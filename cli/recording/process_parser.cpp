#include "cli/recording/process_parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "cli/recording/live_memory.hpp"
#include "cli/recording/node_reader.hpp"
#include "cli/recording/series_reader.hpp"
#include "common/recording/histogram.hpp"

namespace perfregion {
namespace {

using layout::Kind;

constexpr uint64_t kSeriesBytesBetweenReleases = uint64_t{16} << 20;
constexpr size_t kLeastEventSize = 736;  // up to the end of `reason`

template <size_t Size>
std::string text_of(const char (&field)[Size]) {
    return {field, std::find(field, field + Size, '\0')};
}

// The records of one kind, in the file's order; a record's place here is its index in the Process.
class Offsets {
public:
    void add(uint64_t offset) { offsets_.push_back(offset); }
    std::optional<size_t> index_of(uint64_t offset) const {
        const auto found = std::lower_bound(offsets_.begin(), offsets_.end(), offset);
        if (found == offsets_.end() || *found != offset) return std::nullopt;
        return found - offsets_.begin();
    }

private:
    std::vector<uint64_t> offsets_;
};

struct Extent {
    uint64_t offset;
    uint32_t size;
};

class Parser {
public:
    Parser(std::string_view bytes, recorded::Process& process, const std::function<void()>& release)
        : bytes_(bytes),
          release_(release),
          process_(process),
          header_(process.header),
          end_(std::min<uint64_t>(header_.used, bytes.size() - bytes.size() % layout::kAlignment)) {}

    // Returns the problem, if there is one.
    std::string parse() {
        scan();
        for (const Extent& thread : thread_records_) expect(add_thread(thread));
        for (const Extent& callers : callers_records_) expect(add_callers(callers));
        process_.nodes.reserve(node_records_.size());
        for (const Extent& node : node_records_) expect(add_node(node));
        if (!series_records_.empty()) read_series();
        if (!process_.hot.empty()) read_samples();

        if (torn_)
            return "changed too fast to be copied, so some totals may not match their calls: report again";
        // A running process adds records behind the scan and beyond the mapping.
        if (process_.running) return {};
        if (header_.used > bytes_.size()) return "is cut short: regions may be missing";
        return damaged_ ? "is damaged: regions may be missing" : "";
    }

private:
    template <class Record>
    const Record& at(uint64_t offset) const {
        return *reinterpret_cast<const Record*>(bytes_.data() + offset);
    }

    // What lies `place` bytes into a record, with zeros for what an older record is too short to hold.
    template <class Part>
    Part part_of(Extent extent, uint64_t place) const {
        Part part{};
        if (place >= extent.size) return part;
        std::memcpy(static_cast<void*>(&part), bytes_.data() + extent.offset + place,
                    std::min<uint64_t>(sizeof part, extent.size - place));
        return part;
    }

    void expect(bool sound) { damaged_ = damaged_ || !sound; }

    // Skips space that a thread took and has not filled. A record may appear in it meanwhile, whose body
    // must not pass for a record: its size is written first, so a second look finds it.
    uint64_t next_record(uint64_t from) const {
        for (uint64_t found = end_;;) {
            uint64_t offset = from;
            while (offset < found && load(at<layout::Record>(offset).size) == 0) offset += layout::kAlignment;
            if (offset >= found || offset == from) return offset;
            found = offset;
        }
    }

    void scan() {
        for (uint64_t offset = next_record(header_.first_record); offset < end_;) {
            const Extent extent{offset, load(at<layout::Record>(offset).size)};
            if (extent.size == 0 || extent.size > bytes_.size() - offset) return expect(false);
            expect(add_record(load(at<layout::Record>(offset).kind), extent));
            const uint64_t lines = (uint64_t{extent.size} + layout::kAlignment - 1) / layout::kAlignment;
            offset = next_record(offset + lines * layout::kAlignment);
        }
    }

    // Threads, callers, nodes, series and samples wait until the records that they refer to are known.
    bool add_record(Kind kind, Extent extent) {
        switch (kind) {
        case Kind::event: return add_event(extent);
        case Kind::calibration: return add_calibration(extent);
        case Kind::rule: return add_rule(extent);
        case Kind::team: return add_team(extent);
        case Kind::name: return add_name(extent);
        case Kind::histogram: return add_histogram(extent);
        case Kind::module: return add_module(extent);
        case Kind::callers: callers_records_.push_back(extent); return true;
        case Kind::thread: thread_records_.push_back(extent); return true;
        case Kind::node: node_records_.push_back(extent); return true;
        case Kind::series:
            series_records_.push_back(extent);
            passed(extent);
            return true;
        case Kind::sampling: return add_sampling(extent);
        case Kind::samples: sample_records_.push_back(extent); return true;
        default: return true;
        }
    }

    void passed(Extent series) {
        unreleased_ += series.size;
        if (!release_ || unreleased_ < kSeriesBytesBetweenReleases) return;
        release_();
        unreleased_ = 0;
    }

    void read_series() {
        SeriesReader reader(process_, [this](uint64_t offset) { return nodes_.index_of(offset); });
        for (const Extent& extent : series_records_) {
            expect(reader.add(bytes_.substr(extent.offset, extent.size)));
            passed(extent);
        }
        reader.finish();
    }

    bool add_sampling(Extent extent) {
        if (extent.size < sizeof(layout::SamplingRecord) || !process_.hot.empty()) return false;
        const auto record = part_of<layout::SamplingRecord>(extent, 0);
        recorded::HotCounts& hot = process_.hot.emplace_back();
        hot.events = {text_of(record.event)};
        hot.period = record.period;
        hot.has_all_threads = false;
        if (record.cost_nanoseconds != 0) hot.cost = record.cost_nanoseconds;
        return true;
    }

    void read_samples() {
        recorded::HotCounts& hot = process_.hot.front();
        hot.modules = std::make_shared<const std::vector<recorded::Module>>(process_.modules);
        for (const Extent& extent : sample_records_) {
            if (extent.size < sizeof(layout::SamplesRecord)) continue;
            const auto* first =
                layout::tail_of<const layout::SampleCount>(&at<layout::SamplesRecord>(extent.offset));
            const size_t size = (extent.size - sizeof(layout::SamplesRecord)) / sizeof *first;
            for (const layout::SampleCount& sum : std::span(first, size)) expect(add_samples(sum, hot));
        }
    }

    bool add_samples(const layout::SampleCount& sum, recorded::HotCounts& hot) const {
        using Code = recorded::HotCount::Code;
        const uint64_t count = load(sum.count);
        if (count == 0) return true;
        const uint64_t place = load(sum.module);
        const Code code = place == layout::SampleCount::kOurs     ? Code::ours
                          : place == layout::SampleCount::kKernel ? Code::kernel
                          : place == layout::SampleCount::kLost   ? Code::lost
                                                                  : Code::program;
        const std::optional<size_t> module = modules_.index_of(place);
        if (code == Code::program && place != 0 && !module) return false;
        hot.counts.push_back({sum.node, sum.address, count, module, 0, code});
        return true;
    }

    bool add_event(Extent extent) {
        if (extent.size < kLeastEventSize || process_.events.size() >= layout::kMaxEvents) return false;
        const auto record = part_of<layout::EventRecord>(extent, 0);
        const bool counted = record.availability == layout::Availability::counted;
        if (record.availability > layout::Availability::never_scheduled) return false;
        if (counted && (record.column == layout::kTimeColumn || record.column >= header_.columns))
            return false;
        process_.events.push_back(
            {text_of(record.name), text_of(record.canonical), text_of(record.reason), record.availability,
             record.nature <= layout::kLastNature ? record.nature : layout::Nature::other,
             counted ? record.column : layout::kNoColumn, record.groups, record.misses_a_core_type != 0,
             record.substitute != 0, record.groups_of_its_core_types, text_of(record.set),
             recorded::core_ids_in(text_of(record.cores))});
        return true;
    }

    bool add_calibration(Extent extent) {
        if (extent.size <
            sizeof(layout::CalibrationRecord) + header_.columns * sizeof(layout::ColumnCalibration)) {
            return false;
        }
        const auto& record = at<layout::CalibrationRecord>(extent.offset);
        const layout::Mode mode = load(record.mode);
        if (mode > layout::kLastMode) return false;
        const auto* columns = layout::tail_of<const layout::ColumnCalibration>(&record);
        process_.calibrations.push_back(
            {mode, record.has_counters != 0, {columns, columns + header_.columns}});
        read_origins(extent, process_.calibrations.back());
        calibrations_.add(extent.offset);
        return true;
    }

    void read_origins(Extent extent, recorded::Calibration& calibration) const {
        uint64_t place =
            sizeof(layout::CalibrationRecord) + header_.columns * sizeof(layout::ColumnCalibration);
        const auto details = part_of<layout::CalibrationDetails>(extent, place);
        place += sizeof details;
        calibration.unknown_columns = details.unknown_columns;
        calibration.tells_origins_apart = details.origins != 0;
        for (size_t origin = 0; origin < recorded::kOrigins; ++origin) {
            std::vector<layout::OriginCalibration>& costs = calibration.by_origin[origin];
            for (uint32_t column = 0; column < header_.columns && origin < details.origins; ++column) {
                costs.push_back(part_of<layout::OriginCalibration>(extent, place));
                place += sizeof costs.back();
            }
            if (std::ranges::any_of(costs, [](const auto& cost) { return cost.pair != 0; })) continue;
            costs.clear();
            for (const layout::ColumnCalibration& marker : calibration.columns)
                costs.push_back({marker.overhead, marker.spread, marker.pair, marker.spread, marker.pair});
        }
    }

    bool add_rule(Extent extent) {
        if (extent.size < sizeof(layout::RuleRecord)) return false;
        const auto record = part_of<layout::RuleRecord>(extent, 0);
        if (record.length > extent.size - sizeof record) return false;
        const std::string_view text = bytes_.substr(extent.offset + sizeof record, record.length);
        process_.rules.push_back({record.option, std::string(text), record.count});
        return true;
    }

    bool add_name(Extent extent) {
        if (extent.size < sizeof(layout::NameRecord)) return false;
        const auto& record = at<layout::NameRecord>(extent.offset);
        const uint64_t length = load(record.length);
        if (length > extent.size - sizeof record || length > layout::kMaxNameBytes) return false;
        const layout::Origin origin = load(record.origin);
        if (index_of(origin) >= layout::kOrigins) return false;
        process_.names.push_back({{layout::tail_of<const char>(&record), length},
                                  origin,
                                  part_of<layout::RuleNumbers>(extent, sizeof record + length + 1)});
        names_.add(extent.offset);
        return true;
    }

    bool add_module(Extent extent) {
        if (extent.size < sizeof(layout::ModuleRecord)) return false;
        const auto& record = at<layout::ModuleRecord>(extent.offset);
        const uint32_t path_length = load(record.path_length);
        const uint32_t id_length = load(record.build_id_length);
        if (path_length > extent.size - sizeof record || id_length > sizeof record.build_id) return false;
        process_.modules.push_back({{layout::tail_of<const char>(&record), path_length},
                                    {record.build_id, record.build_id + id_length}});
        modules_.add(extent.offset);
        return true;
    }

    bool add_callers(Extent extent) {
        if (extent.size < sizeof(layout::CallersRecord)) return false;
        const auto& record = at<layout::CallersRecord>(extent.offset);
        const uint32_t count = load(record.count);
        if (count > (extent.size - sizeof record) / sizeof(layout::CodeAddress)) return false;
        recorded::Callers callers{{}, record.wanted};
        for (const auto address : std::span(layout::tail_of<const layout::CodeAddress>(&record), count)) {
            callers.addresses.push_back({modules_.index_of(address.module), address.offset});
            if (address.module != 0 && !callers.addresses.back().module) return false;
        }
        process_.callers.push_back(std::move(callers));
        callers_.add(extent.offset);
        return true;
    }

    bool add_histogram(Extent extent) {
        if (extent.size <
            sizeof(layout::HistogramRecord) + sizeof(uint32_t) * header_.columns * histogram::kBuckets) {
            return false;
        }
        histograms_.add(extent.offset);
        histogram_taken_.push_back(false);
        return true;
    }

    // Of what follows the record of a thread or a team.
    size_t totals_size() const {
        return header_.columns * sizeof(uint64_t) + header_.groups * sizeof(layout::GroupTotal);
    }

    std::vector<recorded::GroupTimes> groups_after(const uint64_t* totals) const {
        const auto* first = reinterpret_cast<const layout::GroupTotal*>(totals + header_.columns);
        std::vector<recorded::GroupTimes> groups;
        for (const layout::GroupTotal& group : std::span(first, header_.groups))
            groups.push_back({group.enabled, group.running, 1});
        return groups;
    }

    bool add_team(Extent extent) {
        if (extent.size < sizeof(layout::TeamRecord) + totals_size()) return false;
        const auto& record = at<layout::TeamRecord>(extent.offset);
        const auto* totals = layout::tail_of<const uint64_t>(&record);
        process_.team = {record.from_start != 0, {totals, totals + header_.columns}, groups_after(totals)};
        return true;
    }

    bool add_thread(Extent extent) {
        if (extent.size < sizeof(layout::ThreadRecord) + totals_size()) return false;
        const auto& record = at<layout::ThreadRecord>(extent.offset);
        const uint32_t totalled = std::min(load(record.totalled_columns), header_.columns);
        const auto* totals = layout::tail_of<const uint64_t>(&record);
        recorded::ThreadPart thread{record.serial,          record.tid,
                                    text_of(record.name),   calibrations_.index_of(load(record.calibration)),
                                    load(record.problem),   record.problem_error,
                                    record.from_start != 0, {totals, totals + totalled},
                                    groups_after(totals)};
        thread.times = part_of<layout::ThreadTimes>(extent, sizeof record + totals_size());
        thread.alive_at_exit = load(record.alive_at_exit) != 0;
        process_.threads.push_back(std::move(thread));
        threads_.add(extent.offset);
        return true;
    }

    bool add_node(Extent extent) {
        if (extent.size < least_node_size(header_)) return false;
        const auto& record = at<layout::NodeRecord>(extent.offset);
        const auto thread = threads_.index_of(record.thread);
        const auto name = names_.index_of(record.name);
        const auto parent = nodes_.index_of(record.parent);
        if (!thread || !name || (record.parent != 0 && !parent)) return false;
        const uint32_t depth = parent ? depths_[*parent] + 1 : 1;
        if (depth > layout::kMaxDepth) return false;

        recorded::Node& node = process_.nodes.emplace_back();
        node.offset = extent.offset;
        node.thread = *thread;
        node.name = *name;
        node.parent = parent;
        node.callers = callers_.index_of(record.callers);
        expect(node.callers || record.callers == 0);
        nodes_.add(extent.offset);
        depths_.push_back(depth);
        if (!read_totals(record, header_, node)) torn_ = true;
        node.details = part_of<layout::NodeDetails>(
            extent, least_node_size(header_) + sizeof(int64_t) * layout::kEarlyValues * header_.columns);

        const uint64_t histogram = load(record.histogram);
        const auto index = histograms_.index_of(histogram);
        if (!index || histogram_taken_[*index]) {
            read_early_values(record, extent.size, node);
            return histogram == 0;
        }
        histogram_taken_[*index] = true;
        read_histogram(at<layout::HistogramRecord>(histogram), node);
        return true;
    }

    std::string_view bytes_;
    const std::function<void()>& release_;
    uint64_t unreleased_ = 0;
    recorded::Process& process_;
    const layout::ProcessHeader& header_;
    uint64_t end_;
    std::vector<Extent> thread_records_, callers_records_, node_records_, series_records_, sample_records_;
    Offsets calibrations_, names_, modules_, callers_, histograms_, threads_, nodes_;
    std::vector<bool> histogram_taken_;
    std::vector<uint32_t> depths_;
    bool damaged_ = false;
    bool torn_ = false;
};

std::string problem_with(const layout::ProcessHeader& header) {
    if (header.magic != layout::kMagic) return "is damaged, or is not a process file: it is left out";
    if (header.format != layout::kFormat) {
        return fmt::format(
            "has format {}, and this perfregion reads format {}: use the version that recorded it",
            header.format, layout::kFormat);
    }
    const bool sound = header.columns >= 1 && header.columns <= layout::kMaxColumns &&
                       header.groups <= layout::kMaxGroups && header.first_record >= sizeof header &&
                       header.first_record % layout::kAlignment == 0 && header.first_record <= header.used &&
                       header.mode <= layout::kLastMode;
    return sound ? "" : "has a damaged header: it is left out";
}

}  // namespace

ParsedProcess parse_process(std::string_view bytes, bool running, const std::function<void()>& release) {
    recorded::Process process;
    if (bytes.size() < sizeof process.header)
        return {std::nullopt, running ? "" : "is cut short: it is left out"};
    const auto& header = *reinterpret_cast<const layout::ProcessHeader*>(bytes.data());
    if (running && load(header.magic) == 0) return {};  // still being created
    std::memcpy(&process.header, &header, sizeof header);
    std::string problem = problem_with(process.header);
    if (!problem.empty()) return {std::nullopt, problem};

    process.name = text_of(process.header.name);
    process.running = running;
    problem = Parser(bytes, process, release).parse();
    return {std::move(process), problem};
}

}  // namespace perfregion
