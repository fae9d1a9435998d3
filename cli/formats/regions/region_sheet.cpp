// Which figures the sheet has, how each is spelled, and which matter most.
#include "cli/formats/regions/region_sheet.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cli/formats/chain_text.hpp"
#include "cli/formats/numbers.hpp"
#include "cli/formats/place_text.hpp"
#include "cli/formats/regions/topdown.hpp"
#include "cli/report/design_metrics.hpp"

namespace perfregion {
namespace {

using Kind = RowSubject::Kind;

// From the least useful to the most.
enum Priority : int {
    never = 0,
    other_total,
    redundant,  // it says little that another column does not
    other_spread,
    other_course,
    thread_count,
    program_share,
    operations,
    ratio = kWanted,
    absent_event,  // 0 in every row
    off_cpu,
    median = kEssential,
    p99,
    other_event,
    balance,
    course,
    lost_calls,
    asked_for,
    mean,
    self,
    sorted_by,
};

Verdict shown_verdict(Status status, std::optional<Verdict> verdict) {
    // Its uncertainty is of other builds, and not of this figure.
    return status == Status::simulated ? Verdict::good : verdict.value_or(Verdict::good);
}

// From 0, so that noise stays flat. A cold start is cut off, or it would flatten all the rest.
std::string sparkline_of(const SeriesSummary& summary) {
    constexpr const char* kBars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    if (summary.points.size() < 2 || std::ranges::max(summary.points, {}, &SeriesPoint::max).max == 0)
        return {};
    const auto scaled = std::span(summary.points).subspan(summary.cold ? 1 : 0);
    const double headroom = summary.cold ? 2 : 1;
    const double top = headroom * std::ranges::max(scaled, {}, &SeriesPoint::mean).mean;
    std::string line;
    for (const SeriesPoint& point : summary.points) {
        const double height = point.mean == 0 ? 0 : point.mean >= top ? 1 : point.mean / top;
        line += kBars[std::lround(height * (std::size(kBars) - 1))];
    }
    return line;
}

std::string part_label(const Report& report, const Report::Region& region, Key key, size_t owner) {
    if (key == Key::caller) {
        const std::string text = text_of(report.chains[owner], false);
        const auto looks_alike = [&](const auto& part) {
            return text_of(report.chains[part.owner], false) == text;
        };
        return std::ranges::count_if(region.parts_by(key), looks_alike) > 1
                   ? text_of(report.chains[owner], true)
                   : text;
    }
    const ProfiledProcess& process =
        report.processes[key == Key::process ? owner : report.threads[owner].process];
    const std::string place = place_prefix(report, process.place);
    if (key == Key::process) return fmt::format("{}process {} {}", place, process.pid, process.name);
    return fmt::format("{}thread {}{} {}", place,
                       report.processes.size() > 1 ? fmt::format("{}/", process.pid) : "",
                       report.threads[owner].tid, report.threads[owner].name);
}

class Builder {
public:
    Builder(const Report& report, std::vector<RowSubject> rows, std::span<const Topic> topics,
            SeriesSummaries* series)
        : report_(report),
          rows_(std::move(rows)),
          topics_(topics),
          series_(series),
          lead_(report.sort_key.event) {
        has_ops_ = any_row([](const Figures& row) { return row.ops != row.calls; });
        add_calls();
        add_event(lead_);
        for (size_t event = 0; event < report.events.size(); ++event) {
            if (event != lead_) add_event(event);
        }
        for (size_t metric = 0; metric < report.metrics.size(); ++metric) add_metric(metric);
        if (report.compares_ranks()) add_ranks();
    }

    std::vector<Column> columns;

    size_t size() const { return rows_.size(); }

    Row row(size_t index) const {
        const RowSubject& subject = rows_[index];
        const Figures& figures = figures_of(report_, subject);
        Row row{"(program)"};
        if (subject.kind != Kind::program) {
            const Report::Region& region = report_.regions[subject.region];
            row.depth = region.depth + (subject.kind == Kind::region ? 0 : 1);
            row.label = subject.kind == Kind::imbalance ? "| imbalance"
                        : subject.kind == Kind::part
                            ? "| " + part_label(report_, region, subject.key,
                                                region.parts_by(subject.key)[subject.part].owner)
                        : region.name.empty() ? "\"\""
                                              : region.name;
            if (!figures.entered()) return row;
        }
        const bool has_only_totals = subject.kind == Kind::program || subject.kind == Kind::imbalance;
        row.cells.reserve(makers_.size());
        for (const Maker& maker : makers_) {
            const bool applies = maker.scope == Scope::totals ||
                                 (maker.scope == Scope::calls && !has_only_totals) ||
                                 subject.kind == Kind::region;
            row.cells.push_back(applies ? maker.cell(figures, subject) : Cell{});
        }
        return row;
    }

private:
    // The rows that have a column: all, those of calls, or only those of whole regions.
    enum class Scope { totals, calls, regions };
    using MakeCell = std::function<Cell(const Figures&, const RowSubject&)>;

    struct Maker {
        Scope scope;
        MakeCell cell;
    };

    bool any_row(const auto& holds) const {
        return std::ranges::any_of(rows_, [&](const RowSubject& subject) {
            const Figures& figures = figures_of(report_, subject);
            return figures.entered() && holds(figures);
        });
    }

    int unless_sorted_by(SortKey::Kind kind, int priority) const {
        return report_.sort_key.kind == kind ? sorted_by : priority;
    }

    void add(Topic topic, Column column, MakeCell cell, Scope scope = Scope::calls) {
        if (std::ranges::count(topics_, topic) == 0) return;
        columns.push_back(std::move(column));
        makers_.push_back({scope, std::move(cell)});
    }

    static Cell number_cell(uint64_t number) {
        return {format_count(number), "", Tone::plain, static_cast<double>(number)};
    }

    void add_calls() {
        const auto unless_zero = [](uint64_t CallCounts::*field) {
            return [field](const Figures& row, auto&) {
                return row.*field == 0 ? Cell{} : number_cell(row.*field);
            };
        };
        add(Topic::counts, {"calls", "", false, sorted_by},
            [](const Figures& row, auto&) { return number_cell(row.calls); });
        add(Topic::counts, {"skipped", "", false, lost_calls}, unless_zero(&CallCounts::skipped_calls));
        const bool some_never_ended =
            any_row([](const Figures& row) { return row.calls == 0 && row.unfinished != 0; });
        add(Topic::counts,
            {"unfinished", "", false, some_never_ended ? lost_calls : operations,
             "Unfinished calls began and did not end: they add to no figure."},
            unless_zero(&CallCounts::unfinished));
        if (has_ops_ || report_.sort_key.kind == SortKey::Kind::ops)
            add(Topic::counts, {"ops", "", false, unless_sorted_by(SortKey::Kind::ops, operations)},
                unless_zero(&CallCounts::ops));
        if (!any_row([](const Figures& row) { return row.threads > 1; })) return;
        add(Topic::counts, {"threads", "", false, thread_count},
            [](const Figures& row, auto&) { return row.threads ? number_cell(*row.threads) : Cell{}; });
    }

    Cell count_cell(const Count& count, size_t event, std::optional<double> amount,
                    std::optional<Verdict> verdict) const {
        if (!amount) return {};
        return figure_cell(format_amount(*amount, report_.events[event].is_duration()), *amount, count.status,
                           shown_verdict(count.status, verdict));
    }

    Cell missing_cell(const Figures& row, size_t event) const {
        return {row.outer_calls == 0 ? "-" : "not counted", "", Tone::faint, std::nullopt,
                std::string(report_.reason_for(row.counts[event], event))};
    }

    Cell total_cell(const Figures& row, const RowSubject& subject, size_t event) const {
        if (subject.kind == Kind::imbalance) {
            const auto imbalance = imbalance_of(report_.regions[subject.region].parts_by(subject.key), event);
            return {imbalance ? "+" + format_percent(*imbalance) : "-"};
        }
        const Count& count = row.counts[event];
        if (!count.value) return missing_cell(row, event);
        Cell cell =
            count_cell(count, event, count.value.number(), row.entered() ? count.verdict : std::nullopt);
        if (count.status >= Status::estimated) cell.mark += " (" + format_percent(count.coverage) + ")";
        return cell;
    }

    // The median or the 99th percentile: exact where the series has every call.
    Cell percentile_cell(const Figures& row, const RowSubject& subject, size_t event, bool is_median) const {
        const Count& count = row.counts[event];
        Amount amount = is_median ? count.median : count.p99;
        const bool is_exact = series_ != nullptr && subject.kind == Kind::region && report_.repeat == 1 &&
                              report_.regions[subject.region].series_dropped == 0 &&
                              count.status <= Status::simulated;
        if (is_exact && report_.has_series) {
            if (const auto& summary = series_->of(subject.region, event))
                amount = is_median ? summary->median : summary->p99;
        }
        return count_cell(count, event, amount.number(), count.verdict);
    }

    // The event that rows are ranked by has its total and self, and each other one its mean.
    void add_event(size_t event) {
        const ReportedEvent& described = report_.events[event];
        if (!described.available) return;
        const bool leads = event == lead_;
        const bool is_time = event == kTimeEvent;
        const auto column = [&](std::string heading, int priority, std::string note = "") {
            return Column{std::move(heading), described.name, false, priority, std::move(note)};
        };
        const bool occurs = any_row([&](const Figures& row) { return row.counts[event].value != 0; });
        const bool is_like_time = !is_time && described.is_duration() &&
                                  report_.events[kTimeEvent].available && !report_.all_threads;
        const bool only_feeds_metrics = !metrics_derived_from(report_.metrics, event).empty();
        const int usual = leads                ? mean
                          : only_feeds_metrics ? never
                          : is_like_time       ? redundant
                          : occurs             ? other_event
                                               : absent_event;
        // A partial count has no mean.
        const bool needs_total =
            any_row([&](const Figures& row) { return row.counts[event].status == Status::partial; });
        add(
            Topic::counts,
            column("total", leads                               ? sorted_by
                            : needs_total || only_feeds_metrics ? usual
                                                                : other_total),
            [this, event](const Figures& row, const RowSubject& subject) {
                return total_cell(row, subject, event);
            },
            Scope::totals);
        if (report_.repeat > 1) {
            add(Topic::counts,
                column("spread", leads ? asked_for : other_spread,
                       "Spread is the standard deviation of the runs' totals, over their mean."),
                [event](const Figures& row, auto&) {
                    const Count& count = row.counts[event];
                    const std::optional<double> spread = count.spread();
                    const double share = spread && count.mean() != 0 ? *spread / count.mean() : 0;
                    return spread ? Cell{format_percent(share), "", Tone::plain, share} : Cell{};
                });
        }
        const bool has_children =
            any_row([&](const Figures& row) { return row.counts[event].self != row.counts[event].value; });
        add(leads ? Topic::counts : Topic::details,
            column("self", !leads
                               ? never
                               : unless_sorted_by(SortKey::Kind::self, has_children ? self : absent_event)),
            [this, event](const Figures& row, auto&) {
                const Count& count = row.counts[event];
                if (!count.least_self) return Cell{"-", "", Tone::faint};
                const Verdict verdict = verdict_of(*count.least_self, count.uncertainty.value_or(0));
                Cell cell = count_cell(count, event, *count.least_self,
                                       std::max(verdict, count.verdict.value_or(verdict)));
                if (!count.self) cell.text.insert(0, kAtLeast);
                return cell;
            });
        if (is_time) add_elapsed();
        add_means(event, column("", usual));
        const bool has_several_calls = any_row([](const Figures& row) { return row.outer_calls > 1; });
        for (const bool is_median : {true, false}) {
            const int priority = !leads                           ? never
                                 : !is_time || !has_several_calls ? redundant
                                 : is_median                      ? median
                                                                  : p99;
            add(leads ? Topic::counts : Topic::details, column(is_median ? "median" : "p99", priority),
                [=, this](const Figures& row, const RowSubject& subject) {
                    return percentile_cell(row, subject, event, is_median);
                });
        }
        for (const auto& [heading, field] : {std::pair{"min", &Count::min}, std::pair{"max", &Count::max},
                                             std::pair{"uncertainty", &Count::uncertainty}}) {
            add(Topic::extremes, column(heading, never),
                [this, event, figure = field](const Figures& row, auto&) {
                    const Count& count = row.counts[event];
                    return count_cell(count, event, (count.*figure).number(), std::nullopt);
                });
        }
        if (report_.has_series && series_ != nullptr) {
            add(
                Topic::series,
                column(report_.repeat > 1 ? "in run 1" : "first to last", leads ? course : other_course),
                [this, event](auto&, const RowSubject& subject) {
                    const auto& summary = series_->of(subject.region, event);
                    return Cell{summary ? sparkline_of(*summary) : ""};
                },
                Scope::regions);
        }
        if (is_time) add_off_cpu();
        if (!leads) return;
        add(Topic::counts, column("share", program_share), [event](const Figures& row, auto&) {
            const Count& count = row.counts[event];
            return count.share
                       ? figure_cell(format_percent(*count.share), *count.share, count.status, Verdict::good)
                       : Cell{};
        });
    }

    // Where there are operations, they are what counts are compared by.
    void add_means(size_t event, Column column) {
        const bool leads = event == lead_;
        const auto add_mean = [&](const char* heading, std::optional<double> (Count::*mean_of)() const,
                                  int priority) {
            column.heading = heading;
            column.priority = priority;
            add(Topic::counts, column, [=, this](const Figures& row, auto&) {
                const Count& count = row.counts[event];
                return count.value || leads ? count_cell(count, event, (count.*mean_of)(), count.verdict)
                                            : missing_cell(row, event);
            });
        };
        const int usual = column.priority;
        if (has_ops_) add_mean("per op", &Count::per_op, usual);
        if (leads || !has_ops_)
            add_mean(event == kTimeEvent ? "mean" : "per call", &Count::per_call,
                     has_ops_ && event != kTimeEvent ? redundant : usual);
    }

    void add_elapsed() {
        const bool differs = any_row(
            [](const Figures& row) { return row.elapsed && row.elapsed != row.counts[kTimeEvent].value; });
        if (!differs && report_.sort_key.kind != SortKey::Kind::elapsed) return;
        add(Topic::counts,
            {"elapsed", "time", false, unless_sorted_by(SortKey::Kind::elapsed, asked_for),
             fmt::format("{}Figures add up the threads; elapsed is the longest one's time.",
                         report_.all_threads ? "" : "A region counts only its own thread. ")},
            [this](const Figures& row, auto&) {
                const Count& time = row.counts[kTimeEvent];
                return count_cell(time, kTimeEvent, row.elapsed.number(), time.verdict);
            });
    }

    void add_off_cpu() {
        add(Topic::counts,
            {"off CPU", "time", false, off_cpu,
             "Off CPU is the part of the time in which the thread was switched out, to wait or by a busy "
             "machine."},
            [](const Figures& row, auto&) {
                const std::optional<double> share = notable_off_cpu(row);
                if (!share || !row.off_cpu) return Cell{};
                return Cell{format_percent(*share), "", Tone::plain, share,
                            fmt::format("{} in {} of the calls",
                                        format_duration(static_cast<double>(row.off_cpu->nanoseconds)),
                                        format_count(row.off_cpu->calls))};
            });
    }

    void add_metric(size_t index) {
        const Metric& metric = report_.metrics[index];
        const bool is_key =
            report_.sort_key.kind == SortKey::Kind::metric && report_.sort_key.metric == index;
        if (metric.kind == Metric::Kind::per_op && !is_key) return;  // it stands with its event
        if (metric.key == kTopDownShares[0].key && has_topdown(report_)) {
            add(
                Topic::metrics, topdown_bar_column(asked_for),
                [this](const Figures& row, const RowSubject& subject) {
                    return subject.kind == Kind::imbalance ? Cell{} : topdown_bar(report_, row);
                },
                Scope::totals);
        }
        const bool has_threads = any_row([](const Figures& row) { return row.threads > 1; });
        const std::string note =
            !metric.formula.empty() ? fmt::format("{} is {}.", metric.key, metric.formula)
            : metric.key == kGflopsKey && has_threads
                ? "GFLOP/s is over the elapsed time: it takes the threads to have run at once."
            : metric.title == "MPKI" ? "MPKI is misses per thousand instructions."
                                     : "";
        add(
            Topic::metrics,
            {metric.title, metric.group, false,
             is_key                                     ? sorted_by
             : metric.formula.empty() && !metric.derive ? ratio
                                                        : asked_for,
             note},
            [&metric, index](const Figures& row, const RowSubject& subject) {
                if (subject.kind == Kind::imbalance) return Cell{};
                const std::optional<MetricValue>& result = row.metrics[index];
                if (!result) return row.entered() ? Cell{"-", "", Tone::faint} : Cell{};
                const auto format = metric.kind == Metric::Kind::share ? format_percent : format_metric;
                // A ratio of partial counts is no lower bound.
                return figure_cell(
                    format(result->value), result->value, std::min(result->status, Status::estimated),
                    row.entered() ? shown_verdict(result->status, result->verdict) : Verdict::good);
            },
            Scope::totals);
    }

    void add_ranks() {
        const auto calls_differ = [&](const RowSubject& subject) {
            const RankSpread* calls = report_.regions[subject.region].over_ranks.calls();
            return calls != nullptr && calls->min != calls->max;
        };
        if (std::ranges::any_of(rows_, calls_differ)) add_rank_columns(std::nullopt);
        for (size_t event = 0; event < report_.events.size(); ++event) {
            if (report_.events[event].available) add_rank_columns(event);
        }
    }

    // Of an event, or else of the calls.
    void add_rank_columns(std::optional<size_t> event) {
        const std::string group = fmt::format(
            "{} over {} ranks", event ? report_.events[*event].name : "calls", report_.ranks.size());
        const bool is_duration = event && report_.events[*event].is_duration();
        const auto add_column = [&](const char* heading, int priority, const auto& cell_of) {
            add(
                Topic::ranks,
                {heading, group, false, event == lead_ ? priority : never,
                 "Excess is how far the largest rank's total is above the ranks' mean, and \"max at\" is "
                 "that rank."},
                [=, this](auto&, const RowSubject& subject) {
                    const OverRanks& over = report_.regions[subject.region].over_ranks;
                    const RankSpread* spread = event ? over.count(*event) : over.calls();
                    return spread == nullptr ? Cell{"-", "", Tone::faint} : cell_of(*spread);
                },
                Scope::regions);
        };
        const auto amount = [is_duration](const RankSpread& spread, double value) {
            return figure_cell(format_amount(value, is_duration), value,
                               spread.status == Status::estimated ? spread.status : Status::measured,
                               Verdict::good);
        };
        add_column("min", operations,
                   [=](const RankSpread& spread) { return amount(spread, static_cast<double>(spread.min)); });
        add_column("mean", thread_count,
                   [=](const RankSpread& spread) { return amount(spread, spread.mean()); });
        add_column("max", operations,
                   [=](const RankSpread& spread) { return amount(spread, static_cast<double>(spread.max)); });
        add_column("excess", balance, [this](const RankSpread& spread) {
            const double excess =
                spread.max == 0 ? 0 : std::max(0.0, static_cast<double>(spread.max) / spread.mean() - 1);
            const bool is_partial = spread.status == Status::partial;
            return Cell{
                format_percent(excess),
                is_partial ? fmt::format(" ({} of {} ranks)", spread.ranks, report_.ranks.size()) : "",
                Tone::plain, excess};
        });
        add_column("max at", balance, [this](const RankSpread& spread) {
            const recorded::Place& place = report_.ranks[spread.max_owner];
            return spread.min == spread.max ? Cell{}
                                            : Cell{rank_text(report_, place), "", Tone::plain, place.rank};
        });
    }

    const Report& report_;
    std::vector<RowSubject> rows_;
    std::span<const Topic> topics_;  // only while it is being built
    SeriesSummaries* series_;
    size_t lead_;
    bool has_ops_ = false;
    std::vector<Maker> makers_;  // one for each column
};

}  // namespace

Cell figure_cell(const std::string& text, double value, Status status, Verdict verdict) {
    Cell cell{(status == Status::estimated ? "~" : status == Status::partial ? ">" : "") + text};
    cell.value = value;
    if (verdict != Verdict::good) {
        cell.mark = verdict == Verdict::noisy ? "?" : "!";
        cell.tone = Tone::caution;
    }
    return cell;
}

Sheet region_sheet(const Report& report, std::vector<RowSubject> rows, std::span<const Topic> topics,
                   SeriesSummaries* series) {
    const auto builder = std::make_shared<const Builder>(report, std::move(rows), topics, series);
    return {"region", builder->columns, builder->size(),
            [builder](size_t index) { return builder->row(index); }};
}

}  // namespace perfregion
