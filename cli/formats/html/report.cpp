#include "cli/formats/html/report.hpp"

#include <fmt/core.h>

#include "cli/formats/formats.hpp"
#include "cli/formats/html/assets.hpp"
#include "cli/formats/html/details.hpp"
#include "cli/formats/html/page.hpp"
#include "cli/formats/numbers.hpp"
#include "cli/formats/place_text.hpp"
#include "cli/formats/regions/notes.hpp"

namespace perfregion::html {
namespace {

constexpr size_t kMostWarnings = 50;

void write_regions(const Report& report, Topic topic, std::string_view heading, std::string_view id,
                   Output& out) {
    const std::vector<RowSubject> rows = all_rows(report, false);
    const Sheet sheet = region_sheet(report, rows, {&topic, 1});
    if (sheet.columns.empty()) return;
    begin_section(out, heading);
    const std::vector<size_t> shown = write_sheet(out, sheet, id);
    for (const std::string& note : notes_on(report, rows, sheet, shown)) paragraph(out, note, Tone::faint);
    end_section(out);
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
    out << "<section id=\"warnings\">\n";
    if (!ending.empty()) paragraph(out, ending, Tone::caution);
    const size_t shown = std::min(report.warnings.size(), kMostWarnings);
    for (const Warning& warning : std::span(report.warnings).first(shown))
        paragraph(out, warning.message, warning.kind == "no-pmu" ? Tone::faint : Tone::caution);
    if (shown < report.warnings.size())
        paragraph(out, fmt::format("{} more: --format json lists them all", report.warnings.size() - shown));
    end_section(out);
}

}  // namespace

void write_report(const Report& report, Output& out, const std::function<void(Output&)>& write_comparison) {
    begin_page(out, command_of(report), facts_of(report));
    write_warning_list(report, out);
    if (!report.order.empty()) {
        write_regions(report, Topic::counts, "Regions", "regions", out);
        out << "<section id=\"detail\"><noscript>The charts need JavaScript.</noscript></section>\n";
        write_regions(report, Topic::ranks, fmt::format("Over {} ranks", report.ranks.size()), "ranks", out);
        write_regions(report, Topic::metrics, "Metrics", "metrics", out);
    }
    if (write_comparison) write_comparison(out);
    write_event_statuses(report, out);
    if (report.compares_ranks()) write_hosts(report, out);
    out << R"(<script type="application/json" id="details">)";
    write_details(report, out);
    out << "</script>\n";
    end_page(out, std::string(assets::charts_js).append(assets::report_js));
}

}  // namespace perfregion::html

void perfregion::write_html(const Report& report, Output& out) { html::write_report(report, out, {}); }
