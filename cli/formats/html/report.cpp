#include "cli/formats/html/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/formats/chain_text.hpp"
#include "cli/formats/html/assets.hpp"
#include "cli/formats/html/details.hpp"
#include "cli/formats/html/page.hpp"
#include "cli/formats/place_text.hpp"
#include "cli/formats/rank_sheet.hpp"
#include "cli/formats/render.hpp"
#include "cli/formats/table_notes.hpp"
#include "cli/profile/ranks.hpp"
#include "cli/report/metrics.hpp"
#include "cli/report/text/numbers.hpp"

namespace perfregion::html {
namespace {

constexpr size_t kMostWarnings = 50;

std::string format_amount(const ReportedEvent& event, uint64_t amount) {
    return event.nature == layout::Nature::duration ? format_duration(static_cast<double>(amount))
                                                    : format_count(amount);
}

Cell calls_cell(uint64_t calls) { return {format_count(calls), static_cast<double>(calls)}; }

// With the marks that the table gives it.
Cell figure_cell(const std::string& text, double value, Status status, Verdict verdict) {
    const std::string_view prefix = status == Status::estimated ? "~" : status == Status::partial ? ">" : "";
    Cell cell{fmt::format("{}{}{}", prefix, text, mark_of(verdict)), value};
    if (status > Status::simulated || verdict != Verdict::good)
        cell.hint = fmt::format("{}, {}", name_of(status), name_of(verdict));
    cell.tone = !prefix.empty() ? Tone::warning : verdict != Verdict::good ? Tone::muted : Tone::plain;
    return cell;
}

Cell count_cell(const ReportedEvent& event, const Count& count, uint64_t largest) {
    if (!count.value) return {std::string(name_of(count.status)), {}, Tone::muted, std::string(count.reason)};
    const auto value = static_cast<double>(*count.value);
    Cell cell = figure_cell(format_amount(event, *count.value), value, count.status,
                            count.verdict.value_or(Verdict::good));
    if (count.coverage < 1) cell.hint += fmt::format(", {} counted", format_percent(count.coverage));
    if (*count.value != 0) cell.bar = value / static_cast<double>(largest);
    return cell;
}

Cell metric_cell(const Profile& profile, const Metric& metric, std::span<const Count> counts) {
    const auto result = evaluate(metric, counts);
    if (!result) return {};
    const bool is_time = metric.kind == Metric::Kind::per_op &&
                         profile.events[metric.inputs.front().event].nature == layout::Nature::duration;
    const auto format = metric.kind == Metric::Kind::share ? format_percent
                        : is_time                          ? format_duration
                                                           : format_metric;
    return figure_cell(format(result->value), result->value, result->status, result->verdict);
}

Cell off_cpu_cell(const Tally& tally) {
    const std::optional<double> share = notable_off_cpu(tally);
    if (!share || !tally.off_cpu) return {};
    return {
        format_percent(*share), share, Tone::warning,
        fmt::format("{} in {} of the calls", format_duration(static_cast<double>(tally.off_cpu->nanoseconds)),
                    format_count(tally.off_cpu->calls))};
}

Cell name_cell(const Profile& profile, const Region& region) {
    return {.text = profile.names[region.name],
            .hint = region.chain ? text_of(profile.chains[*region.chain], false) : ""};
}

// A region that is only there as an ancestor has no figures.
void add_region_row(Table& table, const Region& region, std::vector<Cell>& cells) {
    if (!region.tally.entered()) std::fill(cells.begin() + 1, cells.end(), Cell{});
    table.add_row(cells, region.depth);
}

void write_region_tree(const Profile& profile, Output& out) {
    std::vector<Column> columns{{"region", false}, {"calls"}, {"ops"}};
    std::vector<std::pair<size_t, uint64_t>> shown;  // events, and their largest values
    for (size_t event = 0; event < profile.events.size(); ++event) {
        if (!profile.events[event].available) continue;
        uint64_t largest = 0;
        for (const size_t index : profile.tree_order)
            largest =
                std::max(largest, count_of(profile, profile.regions[index].tally, event).value.value_or(0));
        shown.emplace_back(event, largest);
        columns.push_back({profile.events[event].name});
    }
    const bool has_off_cpu = std::ranges::any_of(
        profile.regions, [](const Region& region) { return notable_off_cpu(region.tally).has_value(); });
    if (has_off_cpu) columns.push_back({"off CPU"});
    begin_section(out, "Regions");
    Table table(out, columns, "regions");
    for (const size_t index : profile.tree_order) {
        const Region& region = profile.regions[index];
        std::vector cells{name_cell(profile, region), calls_cell(region.tally.calls),
                          calls_cell(region.tally.ops)};
        if (region.tally.unfinished != 0)
            cells[1].text += fmt::format(" (+{} unfinished)", format_count(region.tally.unfinished));
        for (const auto& [event, largest] : shown)
            cells.push_back(
                count_cell(profile.events[event], count_of(profile, region.tally, event), largest));
        if (has_off_cpu) cells.push_back(off_cpu_cell(region.tally));
        add_region_row(table, region, cells);
    }
    table.close();
    paragraph(out,
              "Totals over all calls and threads. Choose a row for its charts, or a heading to sort. "
              "~ estimated, > partial, ? noisy, ! unreliable.",
              Tone::muted);
    for (const std::string& note : disturbance_notes(profile)) paragraph(out, note, Tone::muted);
    end_section(out);
}

void write_metric_tree(const Profile& profile, Output& out) {
    const std::vector<Metric> metrics = metrics_of(profile);
    if (metrics.empty()) return;
    std::vector<Column> columns{{"region", false}};
    for (const Metric& metric : metrics)
        columns.push_back({metric.group.empty() ? metric.title : metric.group + " " + metric.title});
    begin_section(out, "Metrics");
    Table table(out, columns, "metrics");
    for (const size_t index : profile.tree_order) {
        const Region& region = profile.regions[index];
        const std::vector<Count> counts = counts_of(profile, region.tally);
        std::vector cells{name_cell(profile, region)};
        for (const Metric& metric : metrics) cells.push_back(metric_cell(profile, metric, counts));
        add_region_row(table, region, cells);
    }
    table.close();
    end_section(out);
}

void write_rank_tree(const Profile& profile, Output& out) {
    const RankSheet sheet(profile, profile.regions);
    std::vector<Column> columns{{"region", false}};
    for (const std::string& subject : sheet.subjects()) {
        for (const char* heading : RankSheet::kHeadings) columns.push_back({subject + " " + heading});
    }
    begin_section(out, fmt::format("Over {} ranks", profile.ranks.size()));
    Table table(out, columns, "ranks");
    for (const size_t index : profile.tree_order) {
        const Region& region = profile.regions[index];
        std::vector cells{name_cell(profile, region)};
        for (const RankFigure& figure : sheet.row_of(region)) cells.push_back({figure.text, figure.value});
        add_region_row(table, region, cells);
    }
    table.close();
    paragraph(out, sheet.legend(), Tone::muted);
    end_section(out);
}

void write_hosts(const Profile& profile, Output& out) {
    std::map<std::string_view, std::string> ranks_by_host;
    for (const recorded::Place& rank : profile.ranks) {
        std::string& ranks = ranks_by_host[rank.host];
        ranks += (ranks.empty() ? "" : ", ") + rank_text(profile, rank);
    }
    begin_section(out, "Hosts");
    for (const auto& [host, ranks] : ranks_by_host) paragraph(out, fmt::format("{}: rank {}", host, ranks));
    end_section(out);
}

void write_event_statuses(const Profile& profile, Output& out) {
    const Column columns[]{{"event", false}, {"status", false}, {"overhead a call"}, {"note", false}};
    begin_section(out, "Events");
    Table table(out, columns, "events");
    for (const ReportedEvent& event : profile.events) {
        const Tone tone = event.status == Status::measured ? Tone::plain : Tone::warning;
        const Cell overhead =
            event.overhead ? Cell{format_amount(event, *event.overhead), static_cast<double>(*event.overhead)}
                           : Cell{};
        const Cell cells[]{
            {event.name}, {std::string(name_of(event.status)), {}, tone}, overhead, {event.reason}};
        table.add_row(cells);
    }
    table.close();
    end_section(out);
}

void write_warning_list(const Profile& profile, Output& out) {
    const std::string ending = ending_of(profile);
    if (ending.empty() && profile.warnings.empty()) return;
    out << "<section id=\"warnings\">\n";
    if (!ending.empty()) paragraph(out, ending, Tone::warning);
    const size_t listed = std::min(profile.warnings.size(), kMostWarnings);
    for (const Warning& warning : std::span(profile.warnings).first(listed))
        paragraph(out, warning.message, warning.kind == "no-pmu" ? Tone::muted : Tone::warning);
    if (listed < profile.warnings.size())
        paragraph(out,
                  fmt::format("{} more: --format json lists them all", profile.warnings.size() - listed));
    end_section(out);
}

}  // namespace

void write_report(const Profile& profile, Output& out, const std::function<void(Output&)>& write_comparison) {
    std::string command;
    for (const std::string& argument : profile.run.command)
        command += (command.empty() ? "" : " ") + argument;
    begin_page(out, command, facts_of(profile));
    write_warning_list(profile, out);
    if (!profile.tree_order.empty()) {
        write_region_tree(profile, out);
        out << "<section id=\"detail\"><noscript>The charts need JavaScript.</noscript></section>\n";
        if (compares_ranks(profile)) write_rank_tree(profile, out);
        write_metric_tree(profile, out);
    }
    if (write_comparison) write_comparison(out);
    write_event_statuses(profile, out);
    if (compares_ranks(profile)) write_hosts(profile, out);
    out << R"(<script type="application/json" id="details">)";
    write_details(profile, out);
    out << "</script>\n";
    end_page(out, std::string(assets::charts_js).append(assets::report_js));
}

}  // namespace perfregion::html

void perfregion::render_html(const Profile& profile, Output& out) { html::write_report(profile, out, {}); }
