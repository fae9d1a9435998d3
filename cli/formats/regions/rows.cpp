// Which rows a report has.
#include "cli/formats/regions/region_sheet.hpp"
#include "cli/report/selection.hpp"

namespace perfregion {

std::vector<RowSubject> all_rows(const Report& report, bool with_parts) {
    using Kind = RowSubject::Kind;
    std::vector<RowSubject> rows;
    rows.reserve(report.order.size());
    for (const size_t index : report.order) {
        rows.push_back({Kind::region, index});
        if (!with_parts || !report.regions[index].figures.entered()) continue;
        for (const auto& [key, parts] : report.regions[index].parts) {
            for (size_t part = 0; part < parts.size(); ++part) rows.push_back({Kind::part, index, key, part});
            if (key == Key::caller) {
                std::ranges::stable_sort(std::span(rows).last(parts.size()), std::greater{},
                                         [&](const RowSubject& row) {
                                             return score_of(report.sort_key, figures_of(report, row));
                                         });
            }
            if (key != Key::caller && parts.size() > 1) rows.push_back({Kind::imbalance, index, key});
        }
    }
    if (with_parts && report.program) rows.push_back({Kind::program});
    return rows;
}

const Figures& figures_of(const Report& report, const RowSubject& subject) {
    if (subject.kind == RowSubject::Kind::program && report.program) return *report.program;
    const Report::Region& region = report.regions[subject.region];
    return subject.kind == RowSubject::Kind::part ? region.parts_by(subject.key)[subject.part].figures
                                                  : region.figures;
}

const std::optional<SeriesSummary>& SeriesSummaries::of(size_t region, size_t event) {
    constexpr size_t kPoints = 12;
    const auto [entry, is_new] = known_.try_emplace({region, event});
    std::optional<SeriesSummary>& summary = entry->second;
    if (!is_new || !report_.events[event].available) return summary;
    summary = summarize_series(report_.regions[region], event, kPoints);
    // What is less than the markers' own cost may be theirs.
    if (summary && summary->cold &&
        summary->cold->first <= summary->cold->usual + report_.events[event].overhead.value_or(0))
        summary->cold.reset();
    return summary;
}

}  // namespace perfregion
