// The sheet of a report's regions, for the terminal and the page.
#pragma once

#include <memory>

#include "cli/formats/sheet.hpp"
#include "cli/report/report.hpp"
#include "cli/report/series/summary.hpp"

namespace perfregion {

// What a row is of.
struct RowSubject {
    enum class Kind { region, part, imbalance, program };

    Kind kind = Kind::region;
    size_t region = 0;
    Key key = Key::caller;  // of a part or an imbalance
    size_t part = 0;        // its place among the region's parts by that key
};

// The regions in the report's order, each followed by its parts if those are wanted.
std::vector<RowSubject> all_rows(const Report& report, bool with_parts);
const Figures& figures_of(const Report& report, const RowSubject& subject);

// Summaries of series, each worked out once, since that reads every call.
class SeriesSummaries {
public:
    explicit SeriesSummaries(const Report& report) : report_(report) {}

    const std::optional<SeriesSummary>& of(size_t region, size_t event);

private:
    const Report& report_;
    std::map<std::pair<size_t, size_t>, std::optional<SeriesSummary>> known_;
};

// Only the page has room for the extremes.
enum class Topic { counts, details, extremes, metrics, ranks, series };
inline constexpr std::array kAllTopics{Topic::counts, Topic::details, Topic::metrics, Topic::ranks,
                                       Topic::series};

// It refers to `report` and `series`, which may be null if its topics lack the series.
Sheet region_sheet(const Report& report, std::vector<RowSubject> rows, std::span<const Topic> topics,
                   SeriesSummaries* series = nullptr);

// Before a self that is known only as a bound.
inline constexpr std::string_view kAtLeast = "≥";

// A figure with its marks: `~` estimated, `>` partial, `?` noisy and `!` too small.
Cell figure_cell(const std::string& text, double value, Status status, Verdict verdict);

}  // namespace perfregion
