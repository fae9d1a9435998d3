#include "cli/formats/data/json_series.hpp"

#include <fmt/format.h>

namespace perfregion {

JsonCounts::JsonCounts(const Report& report) : report_(report) {
    for (const ReportedEvent& event : report.events)
        keys_.push_back((keys_.empty() ? "" : ",") + json_string(event.name) + ":");
}

void JsonCounts::write(const CallsInOrder& call, JsonLine& line) const {
    for (size_t event = 0; event < keys_.size(); ++event)
        line << keys_[event] << (report_.events[event].available ? call.value(event) : std::nullopt);
}

void add_json_series(const Report& report, const Report::Region& region, JsonObject& entry) {
    std::vector<std::string> openings;
    for (const ThreadSeries& one : region.series) {
        const ProfiledThread& thread = report.threads[one.thread];
        const ProfiledProcess& process = report.processes[thread.process];
        std::string place = process.place.rank ? fmt::format("\"rank\":{},", *process.place.rank) : "";
        if (!report.recordings.empty()) place += fmt::format("\"recording\":{},", process.place.recording);
        openings.push_back(
            fmt::format("{{\"process\":{},\"thread\":{},{}\"start_ns\":", process.pid, thread.tid, place));
    }
    entry.add("series_dropped", region.series_dropped);
    entry.add_list("series", [&](const auto& next) {
        const JsonCounts counts(report);
        JsonLine line;
        for (CallsInOrder call(region.series); call.next();) {
            line << openings[call.which()] << call.start_ns() << ",\"ops\":" << call.ops() << ",\"counts\":{";
            counts.write(call, line);
            next() << (line << "}}").take();
        }
    });
}

}  // namespace perfregion
