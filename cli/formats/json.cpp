// The report for programs. It is written one region at a time, each on a line of its own.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/formats/json_series.hpp"
#include "cli/formats/path_text.hpp"
#include "cli/formats/render.hpp"
#include "cli/profile/ranks.hpp"
#include "cli/report/metrics.hpp"
#include "cli/report/text/text.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportFormat = 1;

template <class Value>
Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(as_utf8(text)); }

// For OffCpu and MarkerCost.
template <class Spent>
Json calls_and_time(const std::optional<Spent>& spent) {
    return spent ? Json{{"calls", spent->calls}, {"ns", spent->nanoseconds}} : Json();
}

Json as_json(const Frame& frame) {
    return {{"function", text_or_null(frame.function)},
            {"file", text_or_null(frame.file)},
            {"line", or_null(frame.line)},
            {"module", text_or_null(frame.module)},
            {"offset", frame.offset},
            {"inlined", frame.inlined}};
}

// Writes `"key": [`, the items and `]`.
class List {
public:
    List(Output& out, std::string_view key) : out_(out) { out << ",\n \"" << key << "\": ["; }
    Output& next() { return out_ << std::exchange(separator_, ",\n  "); }
    void add(const Json& item) { next() << item.dump(); }
    void close() { out_ << "]"; }

private:
    Output& out_;
    std::string_view separator_ = "\n  ";
};

class Writer {
public:
    Writer(const Profile& profile, Output& out)
        : profile_(profile), out_(out), metrics_(metrics_of(profile)) {
        for (const ReportedEvent& event : profile.events) event_keys_.push_back(as_utf8(event.name));
    }

    void write() {
        write_run();
        write_events();
        write_ranks();
        write_processes();
        write_member("program", program());
        write_regions();
        if (!profile_.run.intervals.empty()) write_intervals();
        List warnings(out_, "warnings");
        for (const Warning& warning : profile_.warnings) {
            Json entry{{"kind", as_utf8(warning.kind)}, {"message", as_utf8(warning.message)}};
            if (warning.region) entry["region"] = as_utf8(*warning.region);
            warnings.add(entry);
        }
        warnings.close();
        out_ << "}\n";
    }

private:
    void write_member(std::string_view key, const Json& value) {
        out_ << ",\n \"" << key << "\": " << value.dump();
    }

    void write_run() {
        const Manifest& run = profile_.run;
        Json command = Json::array();
        for (const std::string& argument : run.command) command.push_back(as_utf8(argument));
        out_ << "{\"format\": " << std::to_string(kReportFormat);
        write_member("run", run.run ? Json(fmt::format("{:x}", *run.run)) : Json());
        if (profile_.since) write_member("since", as_utf8(*profile_.since));
        if (profile_.hidden_regions != 0) write_member("hidden_regions", profile_.hidden_regions);
        if (!profile_.recordings.empty()) {
            Json recordings = Json::array();
            for (const std::string& recording : profile_.recordings) recordings.push_back(as_utf8(recording));
            write_member("recordings", recordings);
        }
        write_member("command", command);
        write_member("host", {{"cpu", text_or_null(run.cpu.value_or(""))},
                              {"kernel", text_or_null(run.kernel.value_or(""))},
                              {"name", text_or_null(run.host.value_or(""))}});
        write_member("mode", profile_.mode ? Json(name_of(*profile_.mode)) : Json());
        if (run.cache) write_member("cache", text_or_null(*run.cache));
        write_member("exit", {{"code", or_null(run.ending.code)}, {"signal", or_null(run.ending.signal)}});
        write_member("running", profile_.running);
        write_member("skip", profile_.skip);
        write_member("every", profile_.every);
        write_member("repeat", profile_.repeat);
        write_member("passes", profile_.passes);
        write_member("marker_cost", calls_and_time(profile_.marker_cost));
    }

    void write_events() {
        List events(out_, "events");
        for (const ReportedEvent& event : profile_.events) {
            events.add({{"name", as_utf8(event.name)},
                        {"canonical", as_utf8(event.canonical)},
                        {"status", name_of(event.status)},
                        {"reason", text_or_null(event.reason)},
                        {"overhead", or_null(event.overhead)}});
        }
        events.close();
    }

    Json with_place(Json entry, const recorded::Place& place) const {
        entry["rank"] = or_null(place.rank);
        entry["host"] = text_or_null(place.host);
        if (!profile_.recordings.empty()) entry["recording"] = place.recording;
        return entry;
    }

    void write_ranks() {
        List ranks(out_, "ranks");
        for (const recorded::Place& rank : profile_.ranks) ranks.add(with_place({}, rank));
        ranks.close();
    }

    Json over_ranks(const std::optional<OverRanks>& over) const {
        if (!over) return {};
        return {{"status", name_of(over->status)},
                {"ranks", over->ranks},
                {"min", over->min},
                {"mean", over->mean},
                {"max", over->max},
                {"min_rank", or_null(profile_.ranks[over->min_owner].rank)},
                {"max_rank", or_null(profile_.ranks[over->max_owner].rank)}};
    }

    void write_over_ranks(const Region& region) {
        Json entry{{"entered", region.per_rank.size()},
                   {"calls", over_ranks(calls_over_ranks(profile_, region))}};
        for (size_t event = 0; event < event_keys_.size(); ++event)
            entry["counts"][event_keys_[event]] = over_ranks(count_over_ranks(profile_, region, event));
        out_ << ",\"over_ranks\":" << entry.dump();
    }

    void write_processes() {
        List processes(out_, "processes");
        for (const ProfiledProcess& process : profile_.processes) {
            processes.add(with_place(
                {{"process", process.pid}, {"name", as_utf8(process.name)}, {"running", process.running}},
                process.place));
        }
        processes.close();
    }

    Json program() const {
        if (!profile_.program) return {};
        Json entry{{"threads", profile_.threads.size()},
                   {"threads_from_start", profile_.program->threads_from_start}};
        const std::vector<Count> counts = counts_of(profile_, profile_.program->tally);
        for (size_t event = 0; event < counts.size(); ++event) {
            const Count& count = counts[event];
            entry["counts"][event_keys_[event]] = {{"status", name_of(count.status)},
                                                   {"coverage", count.coverage},
                                                   {"value", or_null(count.value)}};
        }
        return entry;
    }

    void write_regions() {
        List regions(out_, "regions");
        PathText paths(',');
        for (const size_t index : profile_.tree_order) {
            const Region& region = profile_.regions[index];
            const std::string name = json_string(profile_.names[region.name]);
            const std::string& path = paths.enter(region.depth, name);
            if (!region.tally.entered()) continue;

            regions.next() << "{\"name\":" << name << ",\"path\":[" << path << "],";
            out_ << "\"origin\":\"" << origin_of(region) << "\",";
            if (region.chain) write_chain(profile_.chains[*region.chain]);
            write_figures(region.tally);
            if (compares_ranks(profile_)) write_over_ranks(region);
            if (profile_.breakdown.per_process)
                write_parts("process", region.per_process, &Writer::process_identity);
            if (profile_.breakdown.per_thread)
                write_parts("thread", region.per_thread, &Writer::thread_identity);
            if (profile_.has_series) write_json_series(profile_, region, out_);
            out_ << "}";
        }
        regions.close();
    }

    void write_chain(const CallChain& chain) {
        if (chain.site) out_ << "\"site\":" << as_json(*chain.site).dump() << ",";
        Json callers = Json::array();
        for (const Frame& frame : chain.callers) callers.push_back(as_json(frame));
        out_ << "\"callers\":" << callers.dump() << ",";
    }

    void write_intervals() {
        List intervals(out_, "intervals");
        for (const Interval& interval : profile_.run.intervals) {
            Json entry{{"start_ns", interval.start_nanoseconds}, {"end_ns", interval.end_nanoseconds}};
            for (size_t i = 0; i < interval.growth.size(); ++i)
                entry["counts"][as_utf8(profile_.run.whole[i].event)] = or_null(interval.growth[i]);
            intervals.add(entry);
        }
        intervals.close();
    }

    Json process_identity(size_t owner) const {
        const ProfiledProcess& process = profile_.processes[owner];
        return with_place({{"process", process.pid}, {"name", as_utf8(process.name)}}, process.place);
    }

    Json thread_identity(size_t owner) const {
        const ProfiledThread& thread = profile_.threads[owner];
        const ProfiledProcess& process = profile_.processes[thread.process];
        return with_place({{"process", process.pid}, {"thread", thread.tid}, {"name", as_utf8(thread.name)}},
                          process.place);
    }

    void write_parts(std::string_view kind, std::span<const Part> parts,
                     Json (Writer::*identity)(size_t) const) {
        Json imbalance;
        for (size_t event = 0; event < event_keys_.size(); ++event) {
            imbalance[event_keys_[event]] = or_null(imbalance_of(profile_, parts, event));
        }
        out_ << ",\"" << kind << "_imbalance\":" << imbalance.dump() << ",\"per_" << kind << "\":[";
        for (const Part& part : parts) {
            out_ << (&part == parts.data() ? "\n   {" : ",\n   {");
            write_members_of((this->*identity)(part.owner));
            out_ << ",";
            write_figures(part.tally);
            out_ << "}";
        }
        out_ << "]";
    }

    void write_members_of(const Json& object) {
        const std::string text = object.dump();
        out_ << std::string_view(text).substr(1, text.size() - 2);
    }

    void write_figures(const Tally& tally) {
        figures_["calls"] = tally.calls;
        figures_["unfinished"] = tally.unfinished;
        figures_["skipped_calls"] = tally.skipped_calls;
        figures_["ops"] = tally.ops;
        figures_["threads"] = or_null(threads_of(tally));
        const std::vector<Count> counts = counts_of(profile_, tally);
        for (size_t event = 0; event < counts.size(); ++event)
            set_count(figures_["counts"][event_keys_[event]], counts[event]);
        Json& metrics = figures_["metrics"] = Json::object();
        for (const Metric& metric : metrics_) {
            const auto result = evaluate(metric, counts);
            metrics[as_utf8(metric.key)] = result ? Json(result->value) : Json();
        }
        figures_["off_cpu"] = calls_and_time(tally.off_cpu);
        write_members_of(figures_);
    }

    void set_runs(Json& entry, const Count& count) const {
        if (profile_.repeat == 1) return;
        Json& runs = entry["runs"] = count.runs.empty() ? Json() : Json::array();
        for (const std::optional<uint64_t>& run : count.runs) runs.push_back(or_null(run));
        entry["spread"] = or_null(count.spread);
    }

    void set_count(Json& entry, const Count& count) const {
        entry["status"] = name_of(count.status);
        entry["coverage"] = count.coverage;
        entry["value"] = or_null(count.value);
        entry["raw"] = or_null(count.raw);
        entry["self"] = or_null(count.self);
        entry["min"] = or_null(count.min);
        entry["median"] = or_null(count.median);
        entry["max"] = or_null(count.max);
        entry["uncertainty"] = or_null(count.uncertainty);
        entry["verdict"] = count.verdict ? Json(name_of(*count.verdict)) : Json();
        entry["share"] = or_null(count.share);
        entry["reason"] = text_or_null(count.reason);
        set_runs(entry, count);
    }

    const Profile& profile_;
    Output& out_;
    std::vector<Metric> metrics_;
    std::vector<std::string> event_keys_;
    Json figures_;  // reused, since every region has the same keys
};

}  // namespace

std::string json_string(std::string_view text) { return Json(as_utf8(text)).dump(); }

void render_json(const Profile& profile, Output& out) { Writer(profile, out).write(); }

}  // namespace perfregion
