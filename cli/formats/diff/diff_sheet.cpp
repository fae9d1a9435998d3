#include "cli/formats/diff/diff_sheet.hpp"

#include <cmath>

#include "cli/formats/diff/wording.hpp"
#include "cli/formats/numbers.hpp"

namespace perfregion::diff {
namespace {

// The description of a simulated side says so for all its counts.
Row row_of(const Measure& measure, const Change& change) {
    const auto figure = [&](double value) {
        return measure.kind == Measure::Kind::metric ? format_metric(value)
                                                     : format_amount(value, measure.is_duration);
    };
    const bool is_event = measure.kind == Measure::Kind::event;
    Row row{measure.kind == Measure::Kind::ops ? "operations" : measure.name, std::vector<Cell>(5), 1};
    for (const size_t side : {0, 1}) {
        const std::optional<double> value = change.value.at(side);
        const Status status = change.status.at(side);
        Cell& cell = row.cells[side] = {value      ? figure(*value)
                                        : is_event ? std::string(name_of(status))
                                                   : "-"};
        cell.value = value;
        const bool goes_unsaid = status == Status::measured ||
                                 (status == Status::simulated && change.status.at(1 - side) == status);
        if (value && !goes_unsaid) cell.mark = " (" + std::string(name_of(status)) + ")";
    }
    if (change.outcome == Outcome::unknown || (!is_event && change.outcome == Outcome::same)) return row;

    // In percent, except from 0.
    const auto relative = [&](double size) {
        return change.before() == 0 && size != 0
                   ? figure(size)
                   : percent_text(size == 0 ? 0 : size / std::abs(change.before()));
    };
    // More of a metric may be better or worse.
    const Tone tone = !change.moved()                                       ? Tone::faint
                      : !is_event && measure.kind != Measure::Kind::elapsed ? Tone::plain
                      : change.outcome == Outcome::more                     ? Tone::worse
                                                                            : Tone::better;
    const double difference = change.difference();
    row.cells[2] = {(difference > 0   ? "+"
                     : difference < 0 ? "-"
                                      : "") +
                        relative(std::abs(difference)),
                    "", tone};
    // A change from 0 sorts beyond any other.
    row.cells[2].value = difference / (change.before() == 0 ? 1e-30 : std::abs(change.before()));
    if (change.margin.width != 0)
        row.cells[3] = {
            "±" + (change.margin.width > std::abs(change.before()) ? figure(change.margin.width)
                                                                   : relative(change.margin.width)),
            "", Tone::faint};
    row.cells[4] = {std::string(kOutcomeNames.at(static_cast<size_t>(change.outcome))), "", tone};
    return row;
}

}  // namespace

Sheet sheet_of(const Comparison& comparison, std::span<const size_t> regions) {
    std::vector<std::pair<size_t, std::optional<size_t>>> rows;  // a region, and a measure
    for (const size_t region : regions) {
        rows.emplace_back(region, std::nullopt);
        for (size_t measure = 0; measure < comparison.measures.size(); ++measure) {
            if (is_telling(comparison, comparison.regions[region], measure))
                rows.emplace_back(region, measure);
        }
    }
    Sheet sheet{"region", {{"old"}, {"new"}, {"change"}, {"noise"}, {"verdict", "", true}}, rows.size()};
    sheet.row = [&comparison, rows = std::move(rows)](size_t index) {
        const auto& [region, measure] = rows[index];
        const RegionPair& pair = comparison.regions[region];
        if (measure) return row_of(comparison.measures[*measure], pair.changes[*measure]);
        return Row{label_of(comparison, pair).append(", ").append(unit_of(comparison, pair))};
    };
    return sheet;
}

}  // namespace perfregion::diff
