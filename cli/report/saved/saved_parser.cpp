// From JSON to a Report. Unknown keys are ignored.
#include <charconv>

#include "cli/report/builtin_metrics.hpp"
#include "cli/report/saved/document.hpp"
#include "cli/report/saved/saved_file.hpp"
#include "cli/report/tree_order.hpp"
#include "common/settings/settings.hpp"
#include "events/event.hpp"

namespace perfregion::saved {
namespace {

constexpr uint64_t kNewestFormat = 1;
constexpr size_t kMostEvents = 1024;
constexpr size_t kMostMetrics = 4096;

std::optional<CallsAndTime> calls_and_time_in(const Field& field) {
    const std::optional<uint64_t> calls = field["calls"].amount();
    const std::optional<uint64_t> nanoseconds = field["ns"].amount();
    if (!calls || !nanoseconds) return std::nullopt;
    return CallsAndTime{*calls, *nanoseconds};
}

Count count_in(const Field& field, const CallCounts& calls) {
    Count count;
    count.calls = static_cast<double>(calls.calls);
    count.ops = static_cast<double>(calls.ops);
    const std::optional<uint64_t> value = field["value"].amount();
    const Status status = field["status"] ? status_named(field["status"].text()) : Status::measured;
    count.status = value ? status : std::max(status, Status::not_counted);
    if (!has_value(count.status)) return count;
    count.coverage = std::clamp(field["coverage"].number().value_or(1), 0.0, 1.0);
    count.reach = is_complete(status) ? 1 : count.coverage;
    count.value = value;
    count.raw = field["raw"].amount();
    count.self = field["self"].amount();
    count.uncertainty = field["uncertainty"].amount().value_or(0);
    for (const Field& run : field["runs"].items()) count.runs.emplace_back(run.amount());
    return count;
}

Frame frame_in(const Field& field) {
    Frame frame;
    frame.module = field["module"].text();
    frame.offset = field["offset"].amount().value_or(0);
    return frame;
}

// What a function's lines leave of its count has no line.
HotByEvent hot_of(const Field& field) {
    HotByEvent all;
    for (const std::string& event : field.keys()) {
        const Field entry = field[event];
        Hot& hot = hot_in(all, from_utf8(event), entry["exact"].is_true());
        hot.lost = entry["lost"].amount().value_or(0);
        hot.ours = entry["ours"].amount().value_or(0);
        hot.period = entry["period"].amount().value_or(0);
        const auto function_in = [](const Field& item) {
            return Site{interned(item["function"].text()), interned(item["module"].text())};
        };
        for (const Field& item : entry["functions"].items())
            hot.counts[function_in(item)] = item["count"].amount().value_or(0);
        for (const Field& item : entry["lines"].items()) {
            Site site = function_in(item);
            const uint64_t count = item["count"].amount().value_or(0);
            hot.counts[site] -= std::min(hot.counts[site], count);
            site.file = interned(item["file"].text());
            site.line = item["line"].amount().value_or(0);
            site.source = interned(item["source"].text());
            hot.counts[site] = count;
        }
        std::erase_if(hot.counts, [](const auto& counted) { return counted.second == 0; });
    }
    return all;
}

class Parser {
public:
    explicit Parser(Report& report)
        : report_(report), tree_(report.regions, report.chains, Grouping::chain) {}

    void parse(const Field& root) {
        read_run(root);
        for (const Field& event : root["events"].items()) {
            add_event(event["name"].required().text(), event["canonical"].text(), event["reason"].text());
            for (const Field& core : event["cores"].items()) report_.events.back().cores.insert(core.text());
        }
        // The events are those listed, and any others that a region has counts for.
        const std::vector<Field> regions = root["regions"].required().items();
        for (const Field& region : regions) {
            for (const std::string& name : region["counts"].keys()) add_event(from_utf8(name), "", "");
        }
        report_.metrics = builtin_metrics(report_);
        for (const Field& region : regions) {
            for (const std::string& key : region["metrics"].keys()) add_metric(from_utf8(key));
        }
        for (const Field& region : regions) add_region(region);
        report_.order = tree_order_of(report_.regions);
    }

private:
    void read_run(const Field& root) {
        Manifest& run = report_.run;
        const std::string id = root["run"].text();
        if (uint64_t number = 0;
            std::from_chars(id.data(), id.data() + id.size(), number, 16).ec == std::errc{})
            run.run = number;
        for (const Field& word : root["command"].items()) run.command.push_back(word.text());
        if (root["host"]["cpu"]) run.cpu = root["host"]["cpu"].text();
        if (root["cache"]) run.cache = root["cache"].spelling();
        run.simulator = root["simulator"].amount();
        if (root["exit"]["code"]) run.ending.code = root["exit"]["code"].whole();
        if (root["exit"]["signal"]) run.ending.signal = root["exit"]["signal"].whole();
        run.intervals.resize(root["intervals"].items().size());
        for (uint32_t mode = 0; mode <= static_cast<uint32_t>(layout::kLastMode); ++mode) {
            if (root["mode"].text() == name_of(static_cast<Mode>(mode)))
                report_.mode = static_cast<Mode>(mode);
        }
        report_.all_threads = root["all_threads"].is_true();
        report_.repeat = std::max<int64_t>(1, root["repeat"].whole());
        report_.hot = hot_of(root["hot"]);
        report_.running = root["running"].is_true();
        if (root["since"]) report_.since = root["since"].spelling();
        report_.hidden_regions = root["hidden_regions"].amount().value_or(0);
        if (root["flat"].is_true()) report_.breakdown.grouping = Grouping::name;
        if (const auto cost = calls_and_time_in(root["marker_cost"]))
            static_cast<CallsAndTime&>(report_.marker_cost.emplace()) = *cost;
        for (const Field& warning : root["warnings"].items())
            report_.warnings.push_back({warning["kind"].text(), warning["message"].text()});
    }

    void add_event(const std::string& name, const std::string& canonical, const std::string& reason) {
        if (std::ranges::count(report_.events, name, &ReportedEvent::name) != 0) return;
        if (report_.events.size() == kMostEvents)
            throw Refusal(fmt::format("has over {} events", kMostEvents));
        ReportedEvent& event = report_.events.emplace_back();
        event.name = name;
        event.canonical = canonical.empty() ? name : canonical;
        event.reason = reason;
        if (Event parsed; parse_event(event.canonical, parsed).empty()) event.nature = parsed.nature;
        if (name == "time") event.nature = layout::Nature::duration;
    }

    void add_metric(const std::string& key) {
        if (std::ranges::count(report_.metrics, key, &Metric::key) != 0) return;
        if (report_.metrics.size() == kMostMetrics)
            throw Refusal(fmt::format("has over {} metrics", kMostMetrics));
        report_.metrics.push_back({key, "", key});
    }

    Figures figures_in(const Field& field) const {
        Figures figures;
        figures.calls = figures.outer_calls = field["calls"].amount().value_or(0);
        figures.unfinished = field["unfinished"].amount().value_or(0);
        figures.skipped_calls = field["skipped_calls"].amount().value_or(0);
        figures.ops = field["ops"].amount().value_or(figures.calls);
        figures.off_cpu = calls_and_time_in(field["off_cpu"]);
        figures.threads = field["threads"].amount();
        figures.elapsed = field["elapsed_ns"].amount();
        figures.ranks = field["over_ranks"]["entered"].amount().value_or(1);
        const Field counts = field["counts"];
        for (const ReportedEvent& event : report_.events)
            figures.counts.push_back(count_in(counts[as_utf8(event.name)], figures));
        // An earlier release did not write it.
        if (!figures.elapsed && figures.threads == 1) figures.elapsed = counts["time"]["value"].amount();
        const Field metrics = field["metrics"];
        for (const Metric& metric : report_.metrics) {
            const std::optional<double> value = metrics[as_utf8(metric.key)].number();
            figures.metrics.push_back(value ? std::optional(MetricValue{*value}) : std::nullopt);
        }
        return figures;
    }

    // Regions come depth first, so the latest one with an ancestor's path is that ancestor, whatever its
    // chain.
    size_t place_of(const Field& field) {
        RegionPath path;
        for (const Field& step : field["path"].items()) path.push_back(step.required().text());
        if (path.empty()) path.push_back(field["name"].required().text());
        Label label{path.back()};
        const std::string origin = field["origin"].text();
        const auto* traits = std::ranges::find(layout::kOriginTraits, origin, &layout::OriginTraits::name);
        if (traits != layout::kOriginTraits.end()) label.origin = traits->origin;
        label.is_whole_process = origin == "process";
        if (field["callers"]) {
            CallChain chain;
            if (field["site"]) chain.site = frame_in(field["site"]);
            for (const Field& frame : field["callers"].items()) chain.callers.push_back(frame_in(frame));
            label.chain = tree_.place(chain);
        }

        size_t depth = 0;
        while (depth + 1 < path.size() && depth < open_.size() &&
               report_.regions[open_[depth]].name == path[depth])
            ++depth;
        for (open_.resize(depth); depth < path.size(); ++depth) {
            const auto parent = depth == 0 ? std::nullopt : std::optional(open_.back());
            open_.push_back(tree_.place(parent, depth + 1 == path.size() ? label : Label{path[depth]}));
        }
        return open_.back();
    }

    size_t owner_of(const Field& part, Key key) {
        const auto pid = static_cast<int32_t>(part["process"].whole());
        const auto process = processes_.try_emplace(pid, report_.processes.size());
        if (process.second) report_.processes.push_back({pid, ""});
        if (key == Key::process) return process.first->second;
        const auto tid = static_cast<int32_t>(part["thread"].whole());
        const auto thread = threads_.try_emplace({pid, tid}, report_.threads.size());
        if (thread.second) report_.threads.push_back({process.first->second, tid, ""});
        return thread.first->second;
    }

    void add_region(const Field& field) {
        Report::Region& region = report_.regions[place_of(field)];
        field["calls"].required();
        Figures figures = figures_in(field);
        // It is listed, so it was entered.
        if (!figures.entered()) figures.unfinished = 1;
        add(region.figures, figures);
        add(region.hot, hot_of(field["hot"]));
        if (region.figures.metrics.empty()) evaluate(report_.metrics, region.figures);
        for (const auto& [name, key] :
             {std::pair("per_process", Key::process), std::pair("per_thread", Key::thread),
              std::pair("series", Key::listed_calls)}) {
            for (const Field& part : field[name].items())
                add(region.part(key, owner_of(part, key)), figures_in(part));
        }
        region.drop_idle_parts();
        if (field["per_process"]) report_.breakdown.per_process = true;
        if (field["per_thread"]) report_.breakdown.per_thread = true;
        if (field["series"]) report_.has_series = true;
    }

    Report& report_;
    TreeIndex<Report::Region> tree_;
    std::vector<size_t> open_;  // the latest region and its ancestors
    std::map<int32_t, size_t> processes_;
    std::map<std::pair<int32_t, int32_t>, size_t> threads_;
};

}  // namespace

Report parse_report(std::string_view text, const std::string& source) try {
    const Json document = parse_document(text);
    const Field root(&document, "");
    if (const uint64_t format = root["format"].amount().value_or(1); format > kNewestFormat) {
        throw Refusal(
            fmt::format("has format {}, and this perfregion reads format {}: use a newer perfregion", format,
                        kNewestFormat));
    }
    if (root["old"] && root["new"]) throw Refusal(fmt::format("is a diff, not a report; {}", kHowToSave));
    Report report;
    report.source = source;
    Parser(report).parse(root);
    report.for_each_figures([&](Figures& figures) { figures.metrics.resize(report.metrics.size()); });
    return report;
} catch (const Refusal& refusal) {
    throw std::runtime_error(source + " " + refusal.what());
}

}  // namespace perfregion::saved
