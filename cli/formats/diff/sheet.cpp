#include "cli/formats/diff/sheet.hpp"

#include <fmt/core.h>

#include <cmath>

#include "cli/report/diff/wording.hpp"
#include "cli/report/text/numbers.hpp"

namespace perfregion::diff {
namespace {

using FigureText = std::string (*)(double);

std::string signed_mean(double value) { return (value < 0 ? "-" : "") + format_mean(std::abs(value)); }

// In percent, except from 0.
void set_change(SheetRow& row, double before, double after, FigureText figure) {
    const double size = std::abs(after - before);
    const char* sign = after > before ? "+" : after < before ? "-" : "";
    row.figures[2] =
        sign +
        (before == 0 && size != 0 ? figure(size) : percent_text(size == 0 ? 0 : size / std::abs(before)));
    if (before != 0) row.growth = (after - before) / std::abs(before);
}

SheetRow plain_row(std::string name, Both<std::optional<double>> values) {
    SheetRow row;
    row.name = std::move(name);
    row.values = values;
    const auto& [before, after] = values;
    row.figures = {before ? signed_mean(*before) : "-", after ? signed_mean(*after) : "-"};
    if (before && after && before != after) set_change(row, *before, *after, format_mean);
    return row;
}

SheetRow event_row(const EventPair& event, const Change& change) {
    const FigureText figure = event.is_duration() ? format_duration : format_mean;
    SheetRow row;
    row.name = event.name();
    row.values = change.value;
    row.outcome = change.outcome;
    for (const size_t side : {0, 1}) {
        const std::optional<double> value = change.value.at(side);
        const std::string& status = change.status.at(side);
        row.figures.at(side) =
            !value ? status : figure(*value) + (status == "measured" ? "" : " (" + status + ")");
    }
    if (change.outcome == Outcome::unknown) return row;
    set_change(row, change.before(), change.outcome == Outcome::same ? change.before() : change.after(),
               figure);
    const double width = change.margin.width;
    if (width != 0)
        row.figures[3] = "±" + (change.before() == 0 ? figure(width) : percent_text(width / change.before()));
    row.verdict = kOutcomeNames.at(static_cast<size_t>(change.outcome));
    return row;
}

}  // namespace

std::vector<SheetRow> rows_of(const Comparison& comparison, const RegionPair& region) {
    std::vector<SheetRow> rows{plain_row("calls", {region.calls[0], region.calls[1]})};
    if (region.ops != region.calls) rows.push_back(plain_row("operations", {region.ops[0], region.ops[1]}));
    for (size_t i = 0; i < region.changes.size(); ++i)
        rows.push_back(event_row(comparison.events[i], region.changes[i]));
    for (const auto& [key, values] : region.metrics) rows.push_back(plain_row(key, values));
    return rows;
}

std::string description_of(const saved::Report& report) {
    std::string text = report.source;
    for (const std::string& word : report.command)
        text.append(&word == report.command.data() ? ": " : " ").append(word);
    return report.repeat > 1 ? fmt::format("{} ({} runs)", text, report.repeat) : text;
}

}  // namespace perfregion::diff
