// Trace-event JSON, which Perfetto and chrome://tracing open: a slice for each call.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "cli/formats/data/json_series.hpp"
#include "cli/formats/formats.hpp"
#include "cli/formats/place_text.hpp"
#include "cli/profile/saturating.hpp"

namespace perfregion {
namespace {

// The format counts in microseconds.
void put_microseconds(JsonLine& line, uint64_t nanoseconds) {
    const auto digit = [&](uint64_t unit) { return static_cast<char>('0' + nanoseconds / unit % 10); };
    const char fraction[]{'.', digit(100), digit(10), digit(1)};
    line << nanoseconds / 1000 << std::string_view(fraction, sizeof fraction);
}

// One for each process. Ids repeat between hosts and recordings, and a viewer would join those processes.
std::vector<int64_t> track_pids(const Report& report) {
    int64_t unused = int64_t{1} << 22;  // past the kernel's largest
    std::map<int32_t, const recorded::Place*> owners;
    std::vector<int64_t> pids;
    pids.reserve(report.processes.size());
    for (const ProfiledProcess& process : report.processes) {
        const recorded::Place* owner = owners.try_emplace(process.pid, &process.place).first->second;
        pids.push_back(*owner == process.place ? process.pid : ++unused);
    }
    return pids;
}

struct ThreadCalls {
    std::vector<ThreadSeries> series;
    std::vector<std::string> names;  // of each series' region, as JSON
};

// Starts are as the clock read them, but durations are corrected, so a call may seem to end before those
// inside it. A slice is therefore held back until they are known, and is then stretched over them.
//
// Perfetto nests by times alone, and a slice does not hold its end. So each start takes a nanosecond of its
// own, within the slices around it.
class Track {
public:
    Track(const Report& report, int64_t pid, int32_t tid, uint64_t& last_id, Output& out)
        : counts_(report),
          place_(fmt::format("\"pid\":{},\"tid\":{}", pid, tid)),
          last_id_(last_id),
          out_(out) {}

    void write(const ThreadCalls& calls) {
        for (CallsInOrder call(calls.series); call.next();) {
            const auto time = call.value(kTimeEvent);
            next_.name = calls.names[call.which()];
            next_.start = next_.end = call.start_ns();
            add_to(next_.end, time.value_or(0));
            next_.end_order = call.end_order();
            line_ << "\"ops\":" << call.ops() << ",";
            counts_.write(call, line_);
            next_.arguments = line_.take();

            const bool nests = !calls.series[call.which()].interrupts && make_way_for(next_);
            if (!time) {  // a recursive call, whose time lies within the outer one's
                write_instant(next_);
            } else if (nests) {
                open(next_);
            } else {
                write_apart(next_);
            }
        }
        while (depth_ != 0) close_innermost();
    }

private:
    struct Slice {
        std::string_view name;
        uint64_t start = 0;
        uint64_t end = 0;
        uint64_t drawn_start = 0;
        uint64_t drawn_end = 0;
        uint64_t end_order = 0;
        std::string arguments;
    };

    // Closes the slices that are over. False if `slice` begins inside one and ends after it.
    bool make_way_for(const Slice& slice) {
        while (depth_ != 0 && open_[depth_ - 1].end_order < slice.end_order) {
            if (open_[depth_ - 1].end > slice.start) return false;
            close_innermost();
        }
        return true;
    }

    uint64_t take_start(uint64_t start) {
        const uint64_t taken = std::max(start, first_free_);
        first_free_ = taken;
        add_to(first_free_, 1);
        return taken;
    }

    void open(Slice& slice) {
        slice.drawn_start = slice.drawn_end = take_start(slice.start);
        add_to(slice.drawn_end, slice.end - slice.start);
        if (depth_ == open_.size()) open_.emplace_back();
        std::swap(open_[depth_++], slice);
    }

    void stretch_innermost_over(const Slice& inner) {
        if (depth_ == 0) return;
        Slice& outer = open_[depth_ - 1];
        outer.end = std::max(outer.end, inner.end);
        outer.drawn_end = std::max(outer.drawn_end, first_free_);
    }

    void close_innermost() {
        const Slice& slice = open_[--depth_];
        first_free_ = std::max(first_free_, slice.drawn_end);
        stretch_innermost_over(slice);
        write_event(slice, R"("ph":"X")", slice.drawn_start, slice.drawn_end - slice.drawn_start);
    }

    void write_instant(const Slice& instant) {
        write_event(instant, R"("ph":"i","s":"t")", take_start(instant.start));
        stretch_innermost_over(instant);
    }

    // As an asynchronous slice, which a viewer puts on a track of its own.
    void write_apart(const Slice& slice) {
        const std::string id = fmt::format(R"("cat":"overlapping","id2":{{"local":"{:#x}"}})", ++last_id_);
        write_event(slice, R"("ph":"b",)" + id, slice.start);
        write_event({.name = slice.name, .arguments = {}}, R"("ph":"e",)" + id, slice.end);
    }

    void write_event(const Slice& slice, std::string_view phase, uint64_t at,
                     std::optional<uint64_t> duration = std::nullopt) {
        put_microseconds(
            line_ << ",\n{\"name\":" << slice.name << "," << phase << "," << place_ << ",\"ts\":", at);
        if (duration) put_microseconds(line_ << ",\"dur\":", *duration);
        out_ << (line_ << ",\"args\":{" << slice.arguments << "}}").take();
    }

    JsonCounts counts_;
    std::string place_;
    uint64_t& last_id_;
    Output& out_;
    JsonLine line_;
    Slice next_;
    std::vector<Slice> open_;  // those past depth_ only keep their memory
    size_t depth_ = 0;
    uint64_t first_free_ = 0;  // past every start so far, and every closed slice
};

void write_track_names(const Report& report, std::span<const int64_t> pids, Output& out) {
    std::string_view separator = "\n";
    for (size_t i = 0; i < pids.size(); ++i) {
        const ProfiledProcess& process = report.processes[i];
        out << std::exchange(separator, ",\n")
            << fmt::format(R"({{"name":"process_name","ph":"M","pid":{},"args":{{"name":{}}}}})", pids[i],
                           json_string(place_prefix(report, process.place) + process.name));
    }
    for (const ProfiledThread& thread : report.threads) {
        out << separator
            << fmt::format(R"({{"name":"thread_name","ph":"M","pid":{},"tid":{},"args":{{"name":{}}}}})",
                           pids[thread.process], thread.tid, json_string(thread.name));
    }
}

}  // namespace

void write_perfetto(const Report& report, Output& out) {
    if (!report.has_series)
        throw std::runtime_error("a trace needs every call: record with `perfregion run --series`");
    if (!report.events[kTimeEvent].available)
        throw std::runtime_error("a trace needs times, and this run has none: record in another --mode");

    std::vector<ThreadCalls> threads(report.threads.size());
    for (const size_t index : report.order) {
        const Report::Region& region = report.regions[index];
        if (!region.figures.entered()) continue;
        for (const ThreadSeries& one : region.series) {
            threads[one.thread].series.push_back(one);
            threads[one.thread].names.push_back(json_string(region.name));
        }
    }
    out << R"({"displayTimeUnit":"ns","traceEvents":[)";
    const std::vector<int64_t> pids = track_pids(report);
    write_track_names(report, pids, out);
    uint64_t last_id = 0;
    for (size_t i = 0; i < threads.size(); ++i) {
        const ProfiledThread& thread = report.threads[i];
        Track(report, pids[thread.process], thread.tid, last_id, out).write(threads[i]);
    }
    out << "]}\n";
}

}  // namespace perfregion
