// A diff for programs, with each region on a line of its own.
#include <fmt/format.h>

#include "cli/formats/diff/formats.hpp"
#include "cli/formats/diff/wording.hpp"
#include "cli/formats/json_writer.hpp"
#include "cli/report/diff/hot_changes.hpp"
#include "common/settings/settings.hpp"

namespace perfregion::diff {
namespace {

std::string_view name_of(Per per) { return kPerNames.at(static_cast<size_t>(per)); }

Json json_side(const Report& report) {
    return {{"source", as_utf8(report.source)},
            {"run", report.run.run ? Json(fmt::format("{:x}", *report.run.run)) : Json()},
            {"command", json_texts(report.run.command)},
            {"cpu", text_or_null(report.run.cpu.value_or(""))},
            {"mode", report.mode ? Json(perfregion::name_of(*report.mode)) : Json()},
            {"repeat", report.repeat}};
}

Json json_values(const Change& change) {
    return {{"old", json_number(change.value[0])}, {"new", json_number(change.value[1])}};
}

Json json_change(const Comparison& comparison, const RegionPair& region, size_t measure) {
    const Change& change = region.changes[measure];
    const bool is_known = change.outcome != Outcome::unknown;
    const double difference = change.difference();
    const double width = change.margin.width;
    Json entry = json_values(change);
    entry["old_status"] = perfregion::name_of(change.status[0]);
    entry["new_status"] = perfregion::name_of(change.status[1]);
    entry["difference"] = is_known ? json_number(difference) : Json();
    entry["change"] = is_known && change.before() != 0 ? json_number(difference / change.before()) : Json();
    entry["interval"] =
        is_known ? Json{json_number(difference - width), json_number(difference + width)} : Json();
    entry["basis"] = text_or_null(change.margin.basis);
    entry["verdict"] = kOutcomeNames.at(static_cast<size_t>(change.outcome));
    entry["reason"] = text_or_null(why_unknown(comparison, region, measure));
    return entry;
}

Json json_hot_changes(const std::vector<HotChange>& changes) {
    const auto json_site = [](const SiteChange& change) {
        const Site& site = change.site;
        Json entry{{"function", as_utf8(site.function)}};
        if (site.line != 0) entry.update({{"file", as_utf8(site.file)}, {"line", site.line}});
        entry.update({{"old", json_number(change.value[0])}, {"new", json_number(change.value[1])}});
        return entry;
    };
    Json entries = Json::object();
    for (const HotChange& change : changes) {
        entries[as_utf8(change.event)] = {{"functions", json_list(change.functions, json_site)},
                                          {"lines", json_list(change.lines, json_site)}};
    }
    return entries;
}

Json json_region(const Comparison& comparison, const RegionPair& region) {
    const RegionPath path = comparison.path_of(region, 1);
    const auto both = [&](uint64_t CallCounts::*field) {
        return Json{{"old", comparison.figures_of(region, 0).*field},
                    {"new", comparison.figures_of(region, 1).*field}};
    };
    Json entry{{"name", as_utf8(path.back())},
               {"path", json_texts(path)},
               {"old_path", json_texts(comparison.path_of(region, 0))},
               {"per", name_of(region.per)},
               {"calls", both(&CallCounts::calls)},
               {"skipped_calls", both(&CallCounts::skipped_calls)},
               {"ops", both(&CallCounts::ops)},
               {"counts", Json::object()},
               {"metrics", Json::object()}};
    for (size_t i = 0; i < region.changes.size(); ++i) {
        const Measure& measure = comparison.measures[i];
        switch (measure.kind) {
        case Measure::Kind::elapsed: entry["elapsed_ns"] = json_change(comparison, region, i); break;
        case Measure::Kind::event:
            entry["counts"][as_utf8(measure.name)] = json_change(comparison, region, i);
            break;
        case Measure::Kind::metric:
            if (is_telling(comparison, region, i))
                entry["metrics"][as_utf8(measure.name)] = json_values(region.changes[i]);
            break;
        default: break;
        }
    }
    if (const std::vector<HotChange> changes = hot_changes(comparison, &region); !changes.empty())
        entry["hot"] = json_hot_changes(changes);
    return entry;
}

}  // namespace

void write_json(const Result& result, Output& out) {
    const Comparison& comparison = result.comparison;
    JsonObject top(out);
    top.add("format", 1);
    top.add("old", json_side(comparison.reports[0]));
    top.add("new", json_side(comparison.reports[1]));
    top.add("per", name_of(comparison.per));
    top.add_list("summary", summary_of(comparison), text_or_null);
    top.add_list("regions", comparison.regions,
                 [&](const RegionPair& region) { return json_region(comparison, region); });
    if (const std::vector<HotChange> changes = hot_changes(comparison, nullptr); !changes.empty())
        top.add("hot", json_hot_changes(changes));
    top.add_list("added", comparison.added, json_texts);
    top.add_list("removed", comparison.removed, json_texts);
    top.add_list("gates", result.judgements, [&](const Judgement& judgement) {
        constexpr std::array kResults{"passed", "failed", "unjudged"};
        return Json{{"event", as_utf8(judgement.gate.name)},
                    {"percent", json_number(judgement.gate.percent)},
                    {"result", kResults.at(static_cast<size_t>(judgement.result))},
                    {"reasons", json_texts(reasons_for(comparison, judgement))}};
    });
    top.add_list("warnings", comparison.warnings, [](const Warning& warning) {
        return Json{{"kind", as_utf8(warning.kind)}, {"message", as_utf8(warning.message)}};
    });
    top.close();
}

}  // namespace perfregion::diff
