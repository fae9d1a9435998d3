#include "cli/formats/hot/hot_sheet.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cli/formats/numbers.hpp"
#include "cli/formats/text.hpp"
#include "common/base/strings.hpp"

namespace perfregion {
namespace {

constexpr uint64_t kFewSamples = 100;
constexpr uint64_t kRarest = 2000;    // so many of the leading event to one of another that is still shown
constexpr double kLeastShare = 0.02;  // of a region, a function or a line on a screen
constexpr size_t kRowsOfARegion = 6;  // at least
constexpr size_t kWidestLabel = 40;
constexpr size_t kLeadingFunctions = 10;  // these are shown down to a quarter of that share
constexpr size_t kMostHooks = 5;
constexpr double kLeastHookedShare = 0.02;
constexpr double kNotableShareOutside = 0.05;  // of what lies in no region

// A region, or the whole program.
struct Subject {
    std::string title;
    const HotByEvent* hot;
    double share;
};

// Each site's share of every event. It ranks by its largest, since misses seldom lie where most instructions
// do.
struct Shares {
    Site site;
    std::vector<double> by_event;

    double largest() const { return std::ranges::max(by_event); }
};

double share_of(uint64_t part, uint64_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

bool is_of_user_mode(const Hot& hot) {
    const size_t colon = hot.event.rfind(':');
    return !hot.is_exact &&
           (colon == std::string_view::npos || hot.event.find('k', colon) == std::string_view::npos);
}

std::vector<Shares> shares_in(const Report& report, const HotByEvent& all,
                              RankedSites (*sites_of)(const Hot&)) {
    const uint64_t lead_total = part_of(leading_hot(report), all).total();
    std::map<Site, std::vector<double>> by_site;
    for (size_t event = 0; event < report.hot.size(); ++event) {
        const Hot& hot = part_of(report.hot[event], all);
        const uint64_t total = hot.total();
        // A handful of misses would outrank all the work.
        if (total < lead_total / kRarest) continue;
        for (const auto& [site, count] : sites_of(hot))
            by_site.try_emplace(site, report.hot.size()).first->second[event] = share_of(count, total);
    }
    std::vector<Shares> shares;
    shares.reserve(by_site.size());
    for (auto& [site, by_event] : by_site) shares.push_back({site, std::move(by_event)});
    std::ranges::stable_sort(shares, std::greater{}, &Shares::largest);
    return shares;
}

std::vector<Subject> subjects_of(const Report& report) {
    const Hot& whole = leading_hot(report);
    const uint64_t total = whole.total() + whole.lost;
    std::vector<Subject> subjects;
    double in_regions = 0;
    for (size_t index = 0; index < report.regions.size(); ++index) {
        const Report::Region& region = report.regions[index];
        const Hot& hot = part_of(whole, region.hot);
        const double share = share_of(hot.total() + hot.lost, total);
        in_regions += share;
        if (share == 0 || !region.figures.entered()) continue;
        const std::string name =
            region.parent ? report.regions[*region.parent].name + "/" + region.name : region.name;
        subjects.push_back({fmt::format("in {}{}: {}, {} of the program", region.depth > 1 ? ".../" : "",
                                        name, amount_of(hot), format_percent(share)),
                            &region.hot, share});
    }
    std::ranges::stable_sort(subjects, std::greater{}, &Subject::share);
    if (subjects.empty() || in_regions < 1 - kNotableShareOutside)
        subjects.push_back(
            {"in the whole program: " + amount_of(whole) + (is_of_user_mode(whole) ? " in user mode" : ""),
             &report.hot, 1});
    return subjects;
}

// Of the regions that take much of the time, those whose samples stand for little of it.
std::string unsampled_note(const Report& report) {
    constexpr double kLeastCovered = 0.7;
    constexpr double kLeastExpectedSamples = 40;
    constexpr size_t kMostNames = 3;
    const Hot& whole = leading_hot(report);
    if (!whole.is_of_time() || whole.period == 0) return "";
    const size_t clock = find_event(report.events, "task-clock").value_or(kTimeEvent);
    const size_t on_cpu = report.all_threads ? kTimeEvent : clock;  // of the thread that has the samples
    const auto runs = static_cast<double>(report.repeat * report.passes);
    std::vector<std::pair<double, std::string>> found;
    for (const size_t index : report.order) {
        const Report::Region& region = report.regions[index];
        if (!region.figures.entered()) continue;
        const Hot& hot = part_of(whole, region.hot);
        const double expected = runs * region.figures.counts[on_cpu].self.number().value_or(0) /
                                static_cast<double>(whole.period);
        const auto taken = static_cast<double>(hot.total() + hot.lost + hot.ours);
        if (expected >= kLeastExpectedSamples && taken < kLeastCovered * expected)
            found.emplace_back(expected - taken, fmt::format("{} of \"{}\"", format_percent(taken / expected),
                                                             shortened(region.name, kWidestLabel)));
    }
    std::ranges::sort(found, std::greater{});
    std::vector<std::string> phrases(found.size());
    std::ranges::transform(found, phrases.begin(), [](const auto& entry) { return entry.second; });
    if (phrases.empty()) return "";
    return fmt::format(
        "Samples cover only {}. The rest of that time is in no share: it was {}{}in threads that ended "
        "before their first sample.",
        listed(phrases, ", ", kMostNames), is_of_user_mode(whole) ? "in the kernel, or " : "",
        on_cpu == kTimeEvent ? "off the CPU, or " : "");
}

std::string remark_on(const Report& report, const Site& function) {
    const auto found = report.hook_advice.find(function);
    if (found == report.hook_advice.end()) return "";
    const auto& [pattern, obstacle] = found->second;
    return pattern.empty() ? "not hookable: " + obstacle : "-f " + shell_word(pattern);
}

// Functions and lines compete for the rows by their shares. A line stands under its function.
void add_rows(const Report& report, const Subject& subject, size_t most, double least_share,
              std::vector<Row>& rows) {
    const std::vector<Shares> functions = shares_in(report, *subject.hot, functions_of);
    const std::vector<Shares> lines = shares_in(report, *subject.hot, lines_of);
    size_t shown_functions = 0;
    size_t shown_lines = 0;
    const auto next = [](const std::vector<Shares>& list, size_t shown) {
        return shown < list.size() ? list[shown].largest() : 0;
    };
    while (1 + shown_functions + shown_lines < most) {
        const bool takes_function = next(functions, shown_functions) >= next(lines, shown_lines);
        const double share = takes_function ? next(functions, shown_functions) : next(lines, shown_lines);
        if (share == 0 || share < least_share / (shown_functions < kLeadingFunctions ? 4 : 1)) break;
        ++(takes_function ? shown_functions : shown_lines);
    }
    const auto add_row = [&](const Shares& shares, std::string_view label, size_t depth, std::string text) {
        Row& row = rows.emplace_back(
            Row{least_share == 0 ? std::string(label) : shortened(label, kWidestLabel), {}, depth});
        for (const double share : shares.by_event)
            row.cells.push_back({share == 0 ? "" : format_percent(share), "", Tone::plain, share});
        row.cells.push_back({std::move(text), "", depth == 1 ? Tone::faint : Tone::plain});
    };
    rows.push_back({subject.title});
    for (const Shares& function : std::span(functions).first(shown_functions)) {
        add_row(function, function.site.function, 1, remark_on(report, function.site));
        for (const Shares& line : std::span(lines).first(shown_lines)) {
            if (line.site.of_function() == function.site)
                add_row(line, place_of(line.site), 2, std::string(line.site.source));
        }
    }
}

}  // namespace

const Hot& leading_hot(const Report& report) {
    if (report.hot.empty())
        throw std::runtime_error("this format needs functions and lines: record with `perfregion run --hot`");
    const Hot* sorted_by = find_hot(report.hot, report.events[report.sort_key.event].name);
    return sorted_by != nullptr ? *sorted_by : report.hot.front();
}

std::string place_of(const Site& site) { return fmt::format("{}:{}", file_name_of(site.file), site.line); }

// The error is that of a share of a half, at 95%.
std::string amount_of(const Hot& hot) {
    const uint64_t total = hot.total();
    if (hot.is_exact) return fmt::format("{} {}", format_count(total), hot.event);
    if (total >= kFewSamples) return format_count(total) + " samples";
    if (total < 2) return total == 0 ? "no samples" : "only 1 sample, too few for shares";
    return fmt::format("only {} samples, too few for shares within {:.0f} points", total,
                       100 / std::sqrt(static_cast<double>(total)));
}

Sheet hot_sheet(const Report& report, size_t most_rows) {
    const bool shows_all = most_rows == SIZE_MAX;
    std::vector<Subject> subjects = subjects_of(report);
    if (!shows_all) {
        const auto is_minor = [](const Subject& subject) { return subject.share < kLeastShare; };
        subjects.erase(std::remove_if(subjects.begin() + 1, subjects.end(), is_minor), subjects.end());
        subjects.resize(std::clamp<size_t>(most_rows / kRowsOfARegion, 1, subjects.size()));
    }
    std::vector<Row> rows;
    for (size_t i = 0; i < subjects.size(); ++i) {
        // The regions are what was asked about.
        const bool is_aside = !shows_all && i != 0 && subjects[i].hot == &report.hot;
        const size_t room = (most_rows - rows.size()) / (subjects.size() - i);
        add_rows(report, subjects[i], is_aside ? std::min(room, kRowsOfARegion) : room,
                 shows_all ? 0 : kLeastShare, rows);
    }

    std::vector<Column> columns;
    for (const Hot& hot : report.hot)
        columns.push_back(
            {"share", std::string(hot.event), false, kEssential + (&hot == &leading_hot(report) ? 2 : 0)});
    columns.push_back({"", "", true, kEssential + 1, "", true});
    return sheet_of("function and line", std::move(columns), std::move(rows));
}

std::vector<std::string> hot_notes(const Report& report) {
    std::vector<std::string> notes;
    const Hot& whole = leading_hot(report);
    if (std::string note = unsampled_note(report); !note.empty()) notes.push_back(std::move(note));
    if (report.all_threads && !report.threads.empty())
        notes.emplace_back(
            "Even with --all-threads, a region has only its own thread's functions and lines. The other "
            "threads' are in the whole program's.");
    if (report.running || report.since)
        notes.emplace_back(
            "While a program runs, its functions and lines lag behind its counts by up to a second.");
    if (whole.lost != 0) {
        notes.push_back(
            fmt::format("{} samples were lost to a full buffer, and are in no share. Lower --hot-rate, or "
                        "keep a launcher running.",
                        format_count(whole.lost)));
    }
    if (const auto& cost = report.sampling_cost; cost && cost->calls != 0 && !report.threads.empty()) {
        const auto nanoseconds = static_cast<double>(cost->nanoseconds);
        notes.push_back(fmt::format(
            "Sampling added about {} to the times, {} a sample. Their marks allow for it; counts are not "
            "affected.",
            format_duration(nanoseconds), format_duration(nanoseconds / static_cast<double>(cost->calls))));
    }
    return notes;
}

std::string command_to_measure_hot(const Report& report) {
    if (report.hook_advice.empty()) return "";
    const Hot& whole = leading_hot(report);
    const uint64_t total = whole.total();
    std::vector<std::string> options;
    for (const auto& [function, count] : functions_of(whole)) {
        if (options.size() == kMostHooks || share_of(count, total) < kLeastHookedShare) break;
        const std::string option = remark_on(report, function);
        if (option.starts_with("-f ") && std::ranges::count(options, option) == 0) options.push_back(option);
    }
    if (options.empty()) return "";
    if (report.is_simulated()) options.insert(options.begin(), "--mode simulate");
    for (const std::string& word : report.run.command) options.push_back(shell_word(word));
    return "perfregion run " + listed(options, " ");
}

}  // namespace perfregion
