// A diff for programs, with each region on a line of its own.
#include <fmt/core.h>

#include <cmath>

#include "cli/formats/diff/formats.hpp"
#include "cli/formats/json_series.hpp"
#include "cli/report/diff/wording.hpp"

namespace perfregion::diff {
namespace {

std::string json_number(std::optional<double> value) {
    return value && std::isfinite(*value) ? fmt::format("{}", *value) : "null";
}

std::string json_text(const std::string& text) { return text.empty() ? "null" : json_string(text); }

std::string json_items(const auto& items, const auto& spell) {
    std::string text;
    for (const auto& item : items) text.append(text.empty() ? "" : ",").append(spell(item));
    return text;
}

std::string json_texts(const std::vector<std::string>& texts) {
    return "[" + json_items(texts, json_string) + "]";
}

std::string json_both(std::optional<double> before, std::optional<double> after) {
    return fmt::format(R"({{"old":{},"new":{}}})", json_number(before), json_number(after));
}

std::string_view json_per(Per per) { return kPerNames.at(static_cast<size_t>(per)); }

std::string json_side(const saved::Report& report) {
    return fmt::format(R"({{"source":{},"run":{},"command":{},"cpu":{},"mode":{},"repeat":{}}})",
                       json_string(report.source), json_text(report.run), json_texts(report.command),
                       json_text(report.cpu), json_text(report.mode), report.repeat);
}

std::string json_change(const Change& change) {
    const bool known = change.outcome != Outcome::unknown;
    const double difference = change.outcome == Outcome::same ? 0 : change.difference();
    const double width = change.margin.width;
    return fmt::format(
        R"({{"old":{},"new":{},"old_status":{},"new_status":{},"difference":{},"change":{},"interval":{},)"
        R"("basis":{},"verdict":"{}","reason":{}}})",
        json_number(change.value[0]), json_number(change.value[1]), json_string(change.status[0]),
        json_string(change.status[1]), known ? json_number(difference) : "null",
        known && change.before() != 0 ? json_number(difference / change.before()) : "null",
        known ? fmt::format("[{},{}]", json_number(difference - width), json_number(difference + width))
              : "null",
        json_text(std::string(change.margin.basis)), kOutcomeNames.at(static_cast<size_t>(change.outcome)),
        json_text(change.why_unknown));
}

std::string json_region(const Comparison& comparison, const RegionPair& region) {
    size_t event = 0;
    const auto count = [&](const Change& change) {
        return json_string(comparison.events[event++].name()) + ":" + json_change(change);
    };
    const auto metric = [](const auto& entry) {
        return json_string(entry.first) + ":" + json_both(entry.second[0], entry.second[1]);
    };
    return fmt::format(
        R"({{"name":{},"path":{},"old_path":{},"per":"{}","calls":{},"ops":{},"counts":{{{}}},"metrics":{{{}}}}})",
        json_string(region.path[1].back()), json_texts(region.path[1]), json_texts(region.path[0]),
        json_per(region.per), json_both(region.calls[0], region.calls[1]),
        json_both(region.ops[0], region.ops[1]), json_items(region.changes, count),
        json_items(region.metrics, metric));
}

std::string json_gate(const Judgement& judgement) {
    constexpr std::array kResults{"passed", "failed", "unjudged"};
    return fmt::format(R"({{"event":{},"percent":{},"result":"{}","reasons":{}}})",
                       json_string(judgement.gate.event), judgement.gate.percent,
                       kResults.at(static_cast<size_t>(judgement.result)), json_texts(judgement.reasons));
}

std::string json_warning(const Warning& warning) {
    return fmt::format(R"({{"kind":{},"message":{}}})", json_string(warning.kind),
                       json_string(warning.message));
}

}  // namespace

void write_json(const Comparison& comparison, Output& out) {
    const auto list = [&](std::string_view key, const auto& items, const auto& spell) {
        out << ",\n \"" << key << "\": [";
        std::string_view separator = "\n  ";
        for (const auto& item : items) out << std::exchange(separator, ",\n  ") << spell(item);
        out << "]";
    };
    out << "{\"format\": 1,\n \"old\": " << json_side(comparison.reports[0])
        << ",\n \"new\": " << json_side(comparison.reports[1]) << ",\n \"per\": \""
        << json_per(comparison.per) << "\"";
    list("summary", summary_of(comparison), json_string);
    list("regions", comparison.regions,
         [&](const RegionPair& region) { return json_region(comparison, region); });
    list("added", comparison.added, json_texts);
    list("removed", comparison.removed, json_texts);
    list("gates", comparison.judgements, json_gate);
    list("warnings", comparison.warnings, json_warning);
    out << "}\n";
}

}  // namespace perfregion::diff
