#include <fmt/format.h>

#include <cmath>
#include <map>

#include "cli/commands/calibrate/formats.hpp"
#include "cli/formats/numbers.hpp"
#include "cli/formats/terminal.hpp"
#include "cli/formats/text.hpp"

namespace perfregion::calibrate {
namespace {

std::string figure_of(const MetricCheck& check, std::optional<double> value) {
    if (!value) return "-";
    return check.metric == kFlopCount ? format_count(std::llround(*value)) : format_percent(*value);
}

Row metric_row(const MetricCheck& check) {
    return {check.metric + ", " + check.work,
            {{figure_of(check, check.least)},
             {figure_of(check, check.most)},
             {figure_of(check, check.got)},
             {std::string(name_of(check.status))},
             result_cell(check.outcome)}};
}

void print_metrics_not_run(const std::vector<MetricCheck>& checks, Output& out) {
    std::map<std::string, std::vector<std::string>> metrics_by_reason;
    for (const MetricCheck& check : checks) {
        if (check.outcome != Outcome::not_run) continue;
        std::vector<std::string>& metrics = metrics_by_reason[check.reason];
        if (std::ranges::count(metrics, check.metric) == 0) metrics.push_back(check.metric);
    }
    if (!metrics_by_reason.empty()) out << "\n";
    for (const auto& [reason, metrics] : metrics_by_reason) {
        const std::string text = fmt::format("the checks of {}: {}", listed(metrics), reason);
        print_paragraph(out, "not run: ", as_printable(text), Tone::caution);
    }
}

}  // namespace

void write_metric_table(const std::vector<MetricCheck>& checks, Output& out) {
    std::vector<Row> rows;
    for (const MetricCheck& check : checks) {
        if (check.got) rows.push_back(metric_row(check));
    }
    out << "\n" << toned(out, Tone::strong, "Top-down and FLOPs, on loops whose answer is known") << "\n";
    print_sheet(out, sheet_of("check", {{"from"}, {"to"}, {"got"}, {"status"}, {"result"}}, rows));
    print_metrics_not_run(checks, out);
}

void write_metric_failures(const std::vector<MetricCheck>& checks, Output& out) {
    for (const MetricCheck& check : checks) {
        if (check.outcome != Outcome::fail) continue;
        const std::string what = check.got
                                     ? fmt::format("expected {} to {}, got {}", figure_of(check, check.least),
                                                   figure_of(check, check.most), figure_of(check, check.got))
                                     : check.reason;
        print_paragraph(out, "FAILED: ", fmt::format("{}, {}: {}", check.metric, check.work, what),
                        Tone::caution);
    }
}

}  // namespace perfregion::calibrate
