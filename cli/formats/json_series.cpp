#include "cli/formats/json_series.hpp"

#include <fmt/core.h>

namespace perfregion {

JsonCounts::JsonCounts(const Profile& profile) : profile_(profile) {
    for (const ReportedEvent& event : profile.events)
        keys_.push_back((keys_.empty() ? "" : ",") + json_string(event.name) + ":");
}

void JsonCounts::write(const CallsInOrder& call, JsonLine& line) const {
    for (size_t event = 0; event < keys_.size(); ++event)
        line << keys_[event] << (profile_.events[event].available ? call.value(event) : std::nullopt);
}

void write_json_series(const Profile& profile, const Region& region, Output& out) {
    std::vector<std::string> openings;
    for (const Strand& strand : region.series) {
        const ProfiledThread& thread = profile.threads[strand.thread];
        const ProfiledProcess& process = profile.processes[thread.process];
        std::string place = process.place.rank ? fmt::format("\"rank\":{},", *process.place.rank) : "";
        if (!profile.recordings.empty()) place += fmt::format("\"recording\":{},", process.place.recording);
        openings.push_back(fmt::format("\n   {{\"process\":{},\"thread\":{},{}\"start_ns\":", process.pid,
                                       thread.tid, place));
    }
    out << fmt::format(",\"series_dropped\":{},\"series\":[", region.series_dropped);
    const JsonCounts counts(profile);
    JsonLine line;
    for (CallsInOrder call(region.series); call.next();) {
        line << openings[call.strand()] << call.start_ns() << ",\"ops\":" << call.ops() << ",\"counts\":{";
        counts.write(call, line);
        out << (line << "}}").take();
        line << ",";
    }
    out << "]";
}

}  // namespace perfregion
