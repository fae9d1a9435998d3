// The report for programs. It is written one region at a time, each on a line of its own.
#include <fmt/format.h>

#include "cli/formats/data/json_series.hpp"
#include "cli/formats/formats.hpp"
#include "cli/formats/regions/topdown.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {
namespace {

constexpr int kReportFormat = 1;

Json calls_and_time(const std::optional<CallsAndTime>& spent) {
    return spent ? Json{{"calls", spent->calls}, {"ns", spent->nanoseconds}} : Json();
}

Json json_frame(const Frame& frame) {
    return {{"function", text_or_null(frame.function)},
            {"file", text_or_null(frame.file)},
            {"line", or_null(frame.line)},
            {"module", text_or_null(frame.module)},
            {"offset", frame.offset},
            {"inlined", frame.inlined}};
}

Json json_hot(const Hot& hot, const std::map<Site, HookAdvice>& advice) {
    const auto function = [&](const auto& entry) {
        const auto& [site, count] = entry;
        Json item{
            {"function", as_utf8(site.function)}, {"module", text_or_null(site.module)}, {"count", count}};
        if (const auto found = advice.find(site); found != advice.end())
            item["hook"] = text_or_null(found->second.pattern);
        return item;
    };
    const auto line = [](const auto& entry) {
        const auto& [site, count] = entry;
        return Json{{"function", as_utf8(site.function)},
                    {"file", as_utf8(site.file)},
                    {"line", site.line},
                    {"count", count},
                    {"module", text_or_null(site.module)},
                    {"source", text_or_null(site.source)}};
    };
    return {{"exact", hot.is_exact},
            {"total", hot.total()},
            {"lost", hot.lost},
            {"ours", hot.ours},
            {"functions", json_list(functions_of(hot), function)},
            {"lines", json_list(lines_of(hot), line)}};
}

class ReportWriter {
public:
    ReportWriter(const Report& report, Output& out) : report_(report), top_(out) {
        for (const ReportedEvent& event : report.events) event_keys_.push_back(as_utf8(event.name));
        for (const Metric& metric : report.metrics) metric_keys_.push_back(as_utf8(metric.key));
    }

    void write() {
        write_run();
        top_.add_list("events", report_.events, [](const ReportedEvent& event) {
            return Json{
                {"name", as_utf8(event.name)},
                {"canonical", as_utf8(event.canonical)},
                {"status", name_of(event.status)},
                {"reason", text_or_null(event.reason)},
                {"overhead", or_null(event.overhead)},
                {"cores", json_list(event.cores, [](const std::string& core) { return as_utf8(core); })}};
        });
        top_.add_list("ranks", report_.ranks,
                      [&](const recorded::Place& rank) { return with_place({}, rank); });
        top_.add_list("processes", report_.processes, [&](const ProfiledProcess& process) {
            return with_place(
                {{"process", process.pid}, {"name", as_utf8(process.name)}, {"running", process.running}},
                process.place);
        });
        top_.add("program", program());
        if (!report_.hot.empty()) top_.add("hot", hot_by_event(report_.hot));
        top_.add_list("regions", [&](const auto& next) {
            Json path = Json::array();
            for (const size_t index : report_.order) {
                const Report::Region& region = report_.regions[index];
                path.get_ref<Json::array_t&>().resize(region.depth);
                path.push_back(as_utf8(region.name));
                if (region.figures.entered()) write_region(region, path, next());
            }
        });
        if (!report_.run.intervals.empty()) write_intervals();
        top_.add_list("warnings", report_.warnings, [](const Warning& warning) {
            Json entry{{"kind", as_utf8(warning.kind)}, {"message", as_utf8(warning.message)}};
            if (warning.region) entry["region"] = as_utf8(*warning.region);
            return entry;
        });
        top_.close();
    }

private:
    void write_run() {
        const Manifest& run = report_.run;
        top_.add("format", kReportFormat);
        top_.add("run", run.run ? Json(fmt::format("{:x}", *run.run)) : Json());
        if (report_.since) top_.add("since", as_utf8(*report_.since));
        if (report_.hidden_regions != 0) top_.add("hidden_regions", report_.hidden_regions);
        if (report_.breakdown.grouping == Grouping::name) top_.add("flat", true);
        if (!report_.recordings.empty()) top_.add("recordings", json_texts(report_.recordings));
        top_.add("command", json_texts(run.command));
        top_.add("host", {{"cpu", text_or_null(run.cpu.value_or(""))},
                          {"kernel", text_or_null(run.kernel.value_or(""))},
                          {"name", text_or_null(run.host.value_or(""))}});
        top_.add("mode", report_.mode ? Json(name_of(*report_.mode)) : Json());
        top_.add("all_threads", report_.all_threads);
        if (run.cache) top_.add("cache", text_or_null(*run.cache));
        if (run.simulator) top_.add("simulator", *run.simulator);
        top_.add("exit", {{"code", or_null(run.ending.code)}, {"signal", or_null(run.ending.signal)}});
        top_.add("running", report_.running);
        top_.add("skip", report_.thinning.skip);
        top_.add("every", report_.thinning.every);
        top_.add("repeat", report_.repeat);
        top_.add("passes", report_.passes);
        top_.add("marker_cost", calls_and_time(report_.marker_cost));
        if (const auto& cost = report_.sampling_cost)
            top_.add("sampling_cost", {{"samples", cost->calls}, {"ns", cost->nanoseconds}});
    }

    Json with_place(Json entry, const recorded::Place& place) const {
        entry["rank"] = or_null(place.rank);
        entry["host"] = text_or_null(place.host);
        if (!report_.recordings.empty()) entry["recording"] = place.recording;
        return entry;
    }

    Json by_event(const auto& as_json) const {
        Json entries;
        for (size_t event = 0; event < event_keys_.size(); ++event)
            entries[event_keys_[event]] = as_json(event);
        return entries;
    }

    // Every event of the run is there, even where it has no count.
    Json hot_by_event(const HotByEvent& all) const {
        Json entries;
        for (const Hot& whole : report_.hot) {
            Json& entry = entries[as_utf8(whole.event)] = json_hot(part_of(whole, all), report_.hook_advice);
            if (whole.period != 0) entry["period"] = whole.period;
        }
        return entries;
    }

    Json program() const {
        if (!report_.program) return {};
        const std::vector<Count>& counts = report_.program->counts;
        return {{"threads", report_.threads.size()},
                {"threads_from_start", report_.threads_from_start},
                {"counts", by_event([&](size_t event) {
                     return Json{{"status", name_of(counts[event].status)},
                                 {"coverage", counts[event].coverage},
                                 {"value", or_null(counts[event].value)}};
                 })}};
    }

    Json rank_spread(const RankSpread* spread) const {
        if (spread == nullptr) return {};
        return {{"status", name_of(spread->status)},
                {"ranks", spread->ranks},
                {"min", spread->min},
                {"mean", spread->mean()},
                {"max", spread->max},
                {"min_rank", or_null(report_.ranks[spread->min_owner].rank)},
                {"max_rank", or_null(report_.ranks[spread->max_owner].rank)}};
    }

    void write_region(const Report::Region& region, const Json& path, Output& out) {
        JsonObject entry(out, 1);
        entry.add("name", path.back());
        entry.add("path", path);
        entry.add("origin", region.origin_name());
        if (!report_.ruled_thinnings.empty()) {
            const Thinning thinning = report_.thinning_of({region.name, region.origin});
            entry.add("skip", thinning.skip);
            entry.add("every", thinning.every);
        }
        if (region.chain) {
            const CallChain& chain = report_.chains[*region.chain];
            if (chain.site) entry.add("site", json_frame(*chain.site));
            entry.add("callers", json_list(chain.callers, json_frame));
        }
        entry.add_members(as_json(region.figures));
        if (has_topdown(report_))
            entry.add("advice", text_or_null(topdown_sentence(report_, region.figures)));
        if (report_.compares_ranks()) {
            const OverRanks& over = region.over_ranks;
            entry.add("over_ranks",
                      {{"entered", over.entered()},
                       {"calls", rank_spread(over.calls())},
                       {"counts", by_event([&](size_t event) { return rank_spread(over.count(event)); })}});
        }
        if (!report_.hot.empty()) entry.add("hot", hot_by_event(region.hot));
        if (report_.breakdown.per_process) write_parts(region, Key::process, "process", entry);
        if (report_.breakdown.per_thread) write_parts(region, Key::thread, "thread", entry);
        if (report_.has_series) add_json_series(report_, region, entry);
        entry.close();
    }

    Json identity_of(Key key, size_t owner) const {
        const ProfiledProcess& process =
            report_.processes[key == Key::process ? owner : report_.threads[owner].process];
        Json entry{{"process", process.pid}};
        if (key == Key::thread) entry["thread"] = report_.threads[owner].tid;
        entry["name"] = as_utf8(key == Key::thread ? report_.threads[owner].name : process.name);
        return with_place(std::move(entry), process.place);
    }

    void write_parts(const Report::Region& region, Key key, const std::string& kind, JsonObject& entry) {
        const auto parts = region.parts_by(key);
        entry.add(kind + "_imbalance",
                  by_event([&](size_t event) { return or_null(imbalance_of(parts, event)); }));
        entry.add_list("per_" + kind, [&](const auto& next) {
            for (const auto& part : parts) {
                JsonObject item(next(), 2);
                item.add_members(identity_of(key, part.owner));
                item.add_members(as_json(part.figures));
                item.close();
            }
        });
    }

    void write_intervals() {
        top_.add_list("intervals", report_.run.intervals, [&](const Interval& interval) {
            Json entry{{"start_ns", interval.start_nanoseconds}, {"end_ns", interval.end_nanoseconds}};
            for (size_t i = 0; i < interval.growth.size(); ++i)
                entry["counts"][as_utf8(report_.run.whole[i].event)] = or_null(interval.growth[i]);
            return entry;
        });
    }

    // Valid until the next call.
    const Json& as_json(const Figures& figures) {
        figures_["calls"] = figures.calls;
        figures_["unfinished"] = figures.unfinished;
        figures_["skipped_calls"] = figures.skipped_calls;
        figures_["ops"] = figures.ops;
        figures_["threads"] = or_null(figures.threads);
        for (size_t event = 0; event < event_keys_.size(); ++event)
            set_count(figures_["counts"][event_keys_[event]], figures.counts[event], event);
        Json& metrics = figures_.emplace("metrics", Json::object()).first.value();
        for (size_t i = 0; i < metric_keys_.size(); ++i) {
            const std::optional<MetricValue>& metric = figures.metrics[i];
            metrics[metric_keys_[i]] = metric ? Json(metric->value) : Json();
        }
        figures_["off_cpu"] = calls_and_time(figures.off_cpu);
        figures_["elapsed_ns"] = or_null(figures.elapsed);
        return figures_;
    }

    void set_count(Json& entry, const Count& count, size_t event) const {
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
        entry["reason"] = text_or_null(report_.reason_for(count, event));
        if (report_.repeat > 1) {
            entry["runs"] =
                count.runs.empty() ? Json() : json_list(count.runs, [](Amount run) { return or_null(run); });
            entry["spread"] = or_null(count.spread());
        }
        entry["p99"] = or_null(count.p99);
    }

    const Report& report_;
    JsonObject top_;
    std::vector<std::string> event_keys_, metric_keys_;
    Json figures_;  // reused, since every region has the same keys
};

}  // namespace

void write_json(const Report& report, Output& out) { ReportWriter(report, out).write(); }

}  // namespace perfregion
