#include "cli/commands/show_report.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "cli/commands/printing.hpp"
#include "cli/formats/html/page.hpp"
#include "cli/formats/html/report.hpp"
#include "cli/profile/load.hpp"
#include "cli/recording/collect.hpp"
#include "cli/report/enclosing.hpp"
#include "cli/report/saved/saved_file.hpp"
#include "cli/report/since.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

namespace fs = std::filesystem;

// Read before the recording: it may come from a pipe, and must not be the later of the two.
std::optional<Report> earlier_report(std::span<const fs::path> directories, const ReportStyle& style) {
    if (!style.since) return std::nullopt;
    if (directories.size() > 1)
        throw std::runtime_error(
            "--since subtracts from the run that the report was saved of: name that one alone");
    return saved::read_report(*style.since);
}

Report load_whole_report(std::span<const fs::path> directories, const ReportStyle& style,
                         const std::optional<Report>& earlier) {
    Breakdown breakdown = style.breakdown;
    if (style.format.is_for_people) breakdown.grouping = std::max(breakdown.grouping, Grouping::path);
    if (style.format.is_page && !earlier) breakdown.per_thread = true;
    breakdown.distributions = style.format.is_page;
    Report report = report_of(load_profile(directories, breakdown));
    if (earlier) subtract_earlier(report, *earlier);
    check_names(style.metrics, report.events);
    add_metrics(report, style.metrics);
    return report;
}

Report selected(Report report, const ReportStyle& style) {
    Selection selection = style.selection;
    selection.costliest_first = style.format.is_for_people;
    select_regions(report, selection);
    return report;
}

Report load_report(std::span<const fs::path> directories, const ReportStyle& style,
                   const std::optional<Report>& earlier) {
    return selected(load_whole_report(directories, style, earlier), style);
}

void write_comparison_with_run_before(const fs::path& directory, Output& page) {
    std::error_code error;
    if (!exists(canonical(directory, error).concat(kOldSuffix), error)) return;
    try {
        diff::write_html_section(diff::compare({}, directory), page);
    } catch (const std::runtime_error& failure) {
        html::begin_section(page, "No comparison with the run before");
        html::paragraph(page, failure.what(), Tone::caution);
        html::end_section(page);
    }
}

void write_page(std::span<const fs::path> directories, const ReportStyle& style, Output& out) {
    const std::optional<Report> earlier = earlier_report(directories, style);
    Report report = load_whole_report(directories, style, earlier);
    // Where no region is inside another, the flat view would be the same.
    std::optional<Report> flat;
    if (std::ranges::any_of(report.regions, [](const Report::Region& region) { return region.depth != 0; })) {
        ReportStyle by_name = style;
        by_name.breakdown.grouping = Grouping::name;
        flat = load_report(directories, by_name, earlier);
        add_enclosing_names(*flat, report);
    }
    html::write_report(selected(std::move(report), style), flat ? &*flat : nullptr, out, [&](Output& page) {
        // Part of a run, or a sum of several, is not comparable with the whole of another.
        if (directories.size() == 1 && !earlier) write_comparison_with_run_before(directories.front(), page);
    });
}

}  // namespace

void show_report(std::span<const fs::path> directories, const ReportStyle& style, int descriptor) {
    Output out = output_to(descriptor, page_for(descriptor, style.shows_all));
    if (style.format.is_page) {
        write_page(directories, style, out);
        out.flush();
        return;
    }
    const Report report = load_report(directories, style, earlier_report(directories, style));
    style.format.write(report, out);
    out.flush();
    if (style.format.holds_warnings) return;
    for (const Warning& warning : report.warnings) complain("warning: " + warning.message);
}

void watch_report(std::span<const fs::path> directories, const ReportStyle& style, int descriptor) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::seconds kPeriod{1};
    constexpr int kRestForEachWork = 4;  // the server needs the machine more than we do
    const std::optional<Report> earlier = earlier_report(directories, style);
    const bool redraws = isatty(descriptor) != 0 && style.format.is_for_people;
    for (std::optional<uint64_t> run;;) {
        const Clock::time_point start = Clock::now();
        for (const fs::path& directory : directories) collect_live_files(directory);
        const Report report = load_report(directories, style, earlier);
        if (run && run != report.run.run) {
            throw std::runtime_error("another run has taken " + directories.front().string() +
                                     ": give each its own folder with -o");
        }
        run = report.run.run;
        Page page = page_for(descriptor, style.shows_all);
        if (winsize size{};
            redraws && page.height && ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_row > 1)
            page.height = std::min<size_t>(*page.height, size.ws_row - 1);
        Output out = output_to(descriptor, page);
        if (redraws) out << "\033[H\033[2J";
        style.format.write(report, out);
        if (report.running && !redraws) out << "\n";
        out.flush();
        if (!report.running) return;
        std::this_thread::sleep_for(
            std::max<Clock::duration>(kPeriod, kRestForEachWork * (Clock::now() - start)));
    }
}

}  // namespace perfregion
