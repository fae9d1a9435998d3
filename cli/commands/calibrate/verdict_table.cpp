#include <fmt/format.h>

#include <algorithm>

#include "cli/commands/calibrate/formats.hpp"
#include "cli/formats/numbers.hpp"
#include "cli/formats/terminal.hpp"

namespace perfregion::calibrate {
namespace {

std::string name_of_load(const LoadFindings& load) {
    return load.busy_processes == 0 ? "idle" : fmt::format("{} busy", load.busy_processes);
}

std::string duration_or_dash(std::optional<double> nanoseconds) {
    return nanoseconds ? format_duration(*nanoseconds) : "-";
}

Row score_row(const std::string& label, const KnownSeries& series) {
    const Score score = series.score();
    const auto share = score.share();
    return {label,
            {{format_count(score.regions)},
             {format_count(score.good)},
             {format_count(score.good_and_right)},
             {share ? format_percent(*share) : "-"},
             {duration_or_dash(series.good_from())},
             {duration_or_dash(series.right_from())}}};
}

Row mistake_row(const std::string& label, const KnownRegion& region) {
    const auto error = region.error();
    return {label,
            {{format_count(region.calls)},
             {format_duration(region.truth)},
             {duration_or_dash(region.time)},
             {duration_or_dash(region.off_cpu)},
             {error ? fmt::format("{:+.1f}%", *error * 100) : "-"}}};
}

void print_share(const Score& score, Output& out) {
    const auto share = score.share();
    if (!share) return print_paragraph(out, "", "No time was called good, so there is no share to give.");
    print_paragraph(
        out, "",
        fmt::format("Of {} times called good, {} are within {:.0f}% of the truth once the time off the "
                    "CPU is taken off: {}. The target of {:.0f}% is {}.",
                    score.good, score.good_and_right, kTimeTolerance * 100, format_percent(*share),
                    kTargetShare * 100, score.meets_target() == true ? "met" : "missed"));
}

}  // namespace

void write_verdict_table(const std::vector<LoadFindings>& loads, Output& out) {
    std::vector<Row> scores;
    std::vector<Row> mistakes;
    bool lacks_off_cpu = false;
    for (const LoadFindings& load : loads) {
        for (const KnownSeries& series : load.series) {
            const std::string label = name_of_load(load) + ", " + series.setting;
            scores.push_back(score_row(label, series));
            for (const KnownRegion& region : series.regions) {
                if (region.is_good() && !region.is_right()) mistakes.push_back(mistake_row(label, region));
                lacks_off_cpu |= !region.off_cpu;
            }
        }
    }
    out << "\n" << toned(out, Tone::strong, "Verdicts on time, with default options") << "\n";
    print_sheet(
        out,
        sheet_of("known lengths",
                 {{"regions"}, {"good"}, {"and right"}, {"share"}, {"good from"}, {"right from"}}, scores));
    print_sheet(
        out, sheet_of("good, but wrong", {{"calls"}, {"truth"}, {"time"}, {"off CPU"}, {"error"}}, mistakes));
    out << "\n";
    for (const LoadFindings& load : loads) {
        if (!load.obstacle.empty())
            print_paragraph(out, "not run: ", name_of_load(load) + ": " + load.obstacle, Tone::caution);
    }
    if (lacks_off_cpu)
        print_paragraph(out, "warning: ", "where the time off the CPU is not known, it stays in",
                        Tone::caution);
    print_share(score_of(loads), out);
}

}  // namespace perfregion::calibrate
