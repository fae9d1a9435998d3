#include "cli/formats/html/report.hpp"

#include <fmt/format.h>

#include "cli/formats/formats.hpp"
#include "cli/formats/html/assets.hpp"
#include "cli/formats/html/hot_section.hpp"
#include "cli/formats/html/page.hpp"
#include "cli/formats/html/view.hpp"
#include "cli/formats/numbers.hpp"
#include "cli/formats/place_text.hpp"
#include "cli/formats/regions/notes.hpp"
#include "cli/formats/text.hpp"

namespace perfregion::html {
namespace {

constexpr size_t kMostWarnings = 50;

// The flat view of such a name can show the charts of its path.
std::set<std::string_view> names_with_one_path(const Report& tree) {
    std::map<std::string_view, size_t> paths;
    for (const Report::Region& region : tree.regions) ++paths[region.name];
    std::set<std::string_view> names;
    for (const Report::Region& region : tree.regions) {
        if (region.figures.entered() && paths[region.name] == 1) names.insert(region.name);
    }
    return names;
}

void write_regions(const Report& report, const Report* flat, Output& out) {
    const auto json_event = [](const ReportedEvent& event) {
        return Json{{"name", as_printable(event.name)}, {"isDuration", event.is_duration()}};
    };
    Json data{{"events", json_list(report.events, json_event)},
              {"event", report.sort_key.event},
              {"isSortedByTotal", report.sort_key.kind == SortKey::Kind::total},
              {"startsOnMetrics",
               std::ranges::any_of(report.metrics,
                                   [](const Metric& metric) { return static_cast<bool>(metric.derive); })},
              {"hasSeries", report.has_series},
              {"ranksTitle", fmt::format("Over {} ranks", report.ranks.size())}};
    data[report.breakdown.grouping == Grouping::name ? "flat" : "tree"] = json_view(report);
    if (flat != nullptr) data["flat"] = json_view(*flat, names_with_one_path(report));
    out << "<main><section id=\"regions\"></section><section id=\"detail\"></section></main>\n";
    write_data(out, "report-data", data.dump());
    write_script(out, fmt::format("{}{}{}{}", assets::charts_js, assets::view_js, assets::details_js,
                                  assets::report_js));
}

void write_hosts(const Report& report, Output& out) {
    std::map<std::string_view, std::vector<std::string>> ranks_by_host;
    for (const recorded::Place& rank : report.ranks)
        ranks_by_host[rank.host].push_back(rank_text(report, rank));
    begin_section(out, "Hosts");
    for (const auto& [host, ranks] : ranks_by_host)
        paragraph(out, fmt::format("{}: rank {}", host, listed(ranks)));
    end_section(out);
}

void write_event_statuses(const Report& report, Output& out) {
    std::vector<Row> rows;
    for (const ReportedEvent& event : report.events) {
        const std::optional<double> overhead(event.overhead);
        rows.push_back(
            {event.name,
             {{std::string(name_of(event.status)), "",
               event.status == Status::measured ? Tone::plain : Tone::caution},
              {overhead ? format_amount(*overhead, event.is_duration()) : "", "", Tone::plain, overhead},
              {event.reason}}});
    }
    begin_section(out, "Events");
    write_sheet(out, sheet_of("event", {{"status", "", true}, {"overhead a call"}, {"note", "", true}}, rows),
                "events");
    end_section(out);
}

void write_warning_list(const Report& report, Output& out) {
    const std::string ending = ending_of(report);
    if (ending.empty() && report.warnings.empty()) return;
    out << "<div id=\"warnings\">\n";
    if (!ending.empty()) paragraph(out, ending, Tone::caution);
    const size_t shown = std::min(report.warnings.size(), kMostWarnings);
    for (const Warning& warning : std::span(report.warnings).first(shown))
        paragraph(out, warning.message, is_only_a_note(warning) ? Tone::faint : Tone::caution);
    if (shown < report.warnings.size())
        paragraph(out, fmt::format("{} more: --format json lists them all", report.warnings.size() - shown));
    out << "</div>\n";
}

}  // namespace

void write_report(const Report& report, const Report* flat, Output& out,
                  const std::function<void(Output&)>& write_comparison) {
    begin_page(out, command_of(report), facts_of(report));
    write_warning_list(report, out);
    if (!report.order.empty()) write_regions(report, flat, out);
    if (!report.hot.empty()) write_hot_section(report, out);
    write_event_statuses(report, out);
    if (report.compares_ranks()) write_hosts(report, out);
    if (write_comparison) write_comparison(out);
    end_page(out);
}

}  // namespace perfregion::html

void perfregion::write_html(const Report& report, Output& out) {
    html::write_report(report, nullptr, out, {});
}
