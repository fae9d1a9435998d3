// The report for people: which figures the table has, and how each is spelled.
#include <fmt/core.h>

#include <algorithm>

#include "cli/formats/chain_text.hpp"
#include "cli/formats/grid.hpp"
#include "cli/formats/place_text.hpp"
#include "cli/formats/render.hpp"
#include "cli/formats/table_notes.hpp"
#include "cli/formats/table_ranks.hpp"
#include "cli/formats/table_series.hpp"
#include "cli/profile/ranks.hpp"
#include "cli/profile/whole_process.hpp"
#include "cli/report/metrics.hpp"
#include "cli/report/text/numbers.hpp"
#include "cli/report/text/text.hpp"

namespace perfregion {
namespace {

constexpr size_t kVerdictWidth = 24;

using Emit = std::function<void(const GridRow&)>;

const char* prefix_of(Status status) {
    return status == Status::estimated ? "~" : status == Status::partial ? ">" : "";
}

// Cycles say best where a program's effort goes, and time is always there.
size_t share_event_of(const Profile& profile) {
    for (const char* name : {"cycles", "instructions"}) {
        const auto event = find_event(profile, name);
        if (event && profile.program && count_of(profile, profile.program->tally, *event).share)
            return *event;
    }
    return kTimeEvent;
}

// What a row's cells are made from. The program's total has no calls, and so no figures for them.
struct Figures {
    const Tally& tally;
    std::vector<Count> counts;
};

struct TableColumn {
    std::function<Cell(const Figures&)> cell;
    std::optional<size_t> total_of;  // an event
};

Tone tone_of(Verdict verdict) { return verdict == Verdict::good ? Tone::plain : Tone::caution; }

Cell total_cell(const Count& count, const Tally& tally, bool is_time) {
    if (!count.value) return {tally.outer_calls == 0 ? "-" : "not counted", "", Tone::faint};
    Cell total{prefix_of(count.status) +
               (is_time ? format_duration(static_cast<double>(*count.value)) : format_count(*count.value))};
    if (tally.entered()) {
        total.note = mark_of(*count.verdict);
        total.tone = tone_of(*count.verdict);
    }
    if (count.status == Status::estimated || count.status == Status::partial)
        total.note += " (" + format_percent(count.coverage) + ")";
    return total;
}

Cell mean_cell(const Count& count, std::optional<double> mean, bool is_time) {
    if (!mean) return {};
    return {prefix_of(count.status) + (is_time ? format_duration(*mean) : format_mean(*mean))};
}

Cell spread_cell(const Count& count) {
    if (!count.spread || !count.mean) return {};
    return {format_percent(*count.mean == 0 ? 0 : *count.spread / *count.mean)};
}

class Table {
public:
    explicit Table(const Profile& profile)
        : profile_(profile),
          regions_(profile.sums.empty() ? profile.regions : profile.sums),
          order_(profile.sums.empty() ? profile.tree_order : profile.sums_order) {
        bool has_threads = false;
        for (const Region& region : regions_) {
            has_ops_ = has_ops_ || region.tally.ops != region.tally.calls;
            has_threads = has_threads || region.tally.threads > 1;
        }
        groups_.emplace_back();
        add_column("calls", [](const Figures& row) {
            return Cell{row.tally.entered() ? format_count(row.tally.calls) : ""};
        });
        add_unless_zero("skipped", &Tally::skipped_calls);
        add_unless_zero("unfinished", &Tally::unfinished);
        add_event(kTimeEvent);
        add_column("off CPU", [](const Figures& row) {
            const std::optional<double> share = notable_off_cpu(row.tally);
            return Cell{share ? format_percent(*share) : ""};
        });
        add_share(share_event_of(profile));
        for (const Metric& metric : metrics_of(profile)) add_metric(metric);
        groups_.emplace_back();
        if (has_threads) add_unless_zero("threads", &Tally::threads);
        if (has_ops_) {
            add_column("ops", [](const Figures& row) {
                return Cell{row.tally.calls != 0 ? format_count(row.tally.ops) : ""};
            });
        }
        for (size_t event = kTimeEvent + 1; event < profile.events.size(); ++event) add_event(event);
        groups_.push_back({.title = "", .headings = {}, .is_prose = true});
        add_column("verdict", [this](const Figures& row) {
            return Cell{"", row.tally.entered() ? verdict_text(row.counts) : ""};
        });
    }

    // Returns the statuses of the metrics that it showed.
    std::set<Status> print(Output& out) && {
        print_grid(out, "region", groups_, [this](const Emit& emit) { emit_rows(emit); });
        return std::move(metric_statuses_);
    }

private:
    // To the last group.
    void add_column(std::string heading, std::function<Cell(const Figures&)> cell) {
        groups_.back().headings.push_back(std::move(heading));
        columns_.push_back({std::move(cell), std::nullopt});
    }

    void add_unless_zero(const char* heading, uint64_t Tally::*count) {
        add_column(heading, [count](const Figures& row) {
            return Cell{row.tally.*count != 0 ? format_count(row.tally.*count) : ""};
        });
    }

    void add_event(size_t event) {
        if (!profile_.events[event].available) return;
        const bool is_time = profile_.events[event].nature == layout::Nature::duration;
        groups_.push_back({as_printable(profile_.events[event].name), {}});
        add_column("total",
                   [=](const Figures& row) { return total_cell(row.counts[event], row.tally, is_time); });
        columns_.back().total_of = event;
        add_column("spread", [=](const Figures& row) { return spread_cell(row.counts[event]); });
        // Where there are operations, they are what counts are compared by.
        if (event == kTimeEvent || !has_ops_) {
            add_column("per call", [=](const Figures& row) {
                return mean_cell(row.counts[event], row.counts[event].per_call, is_time);
            });
        }
        if (!has_ops_) return;
        add_column("per op", [=](const Figures& row) {
            const bool repeats_per_call = event == kTimeEvent && row.tally.ops == row.tally.calls;
            return repeats_per_call ? Cell{}
                                    : mean_cell(row.counts[event], row.counts[event].per_op, is_time);
        });
    }

    void add_share(size_t event) {
        groups_.push_back({"share of", {}});
        add_column(as_printable(profile_.events[event].name), [event](const Figures& row) {
            const Count& count = row.counts[event];
            return Cell{count.share ? prefix_of(count.status) + format_percent(*count.share) : ""};
        });
    }

    void add_metric(const Metric& metric) {
        if (metric.kind == Metric::Kind::per_op) return;  // it stands with its event
        if (metric.group.empty() || metric.group != groups_.back().title)
            groups_.push_back({metric.group, {}});
        add_column(metric.title, [this, metric](const Figures& row) {
            const std::optional<MetricValue> result = evaluate(metric, row.counts);
            if (!result) return Cell{"-", "", Tone::faint};
            metric_statuses_.insert(result->status);
            const Verdict verdict = row.tally.entered() ? result->verdict : Verdict::good;
            return Cell{
                (result->status == Status::measured ? "" : "~") +
                    (metric.kind == Metric::Kind::share ? format_percent : format_metric)(result->value),
                std::string(mark_of(verdict)), tone_of(verdict)};
        });
    }

    void emit_rows(const Emit& emit) const {
        for (const size_t index : order_) {
            const Region& region = regions_[index];
            emit({region.depth, label_of(profile_, region),
                  region.tally.entered() ? cells_of(region.tally) : std::vector<Cell>{}});
            emit_chains(emit, region);
            emit_parts(emit, region.depth + 1, region.per_process, [this](size_t owner) {
                const ProfiledProcess& process = profile_.processes[owner];
                return as_printable(fmt::format("{}process {} {}", place_prefix(profile_, process.place),
                                                process.pid, process.name));
            });
            emit_parts(emit, region.depth + 1, region.per_thread, [this](size_t owner) {
                const ProfiledThread& thread = profile_.threads[owner];
                const ProfiledProcess& process = profile_.processes[thread.process];
                const std::string pid = profile_.processes.size() > 1 ? fmt::format("{}/", process.pid) : "";
                return as_printable(fmt::format("{}thread {}{} {}", place_prefix(profile_, process.place),
                                                pid, thread.tid, thread.name));
            });
        }
        if (profile_.program) emit({0, "(program)", cells_of(profile_.program->tally)});
    }

    void emit_chains(const Emit& emit, const Region& region) const {
        std::map<std::string, size_t> uses;
        for (const auto& [chain, tally] : region.per_chain) ++uses[text_of(profile_.chains[chain], false)];
        for (const auto& [chain, tally] : region.per_chain) {
            if (!tally.entered()) continue;
            const bool ambiguous = uses[text_of(profile_.chains[chain], false)] > 1;
            emit({region.depth + 1, "| " + as_printable(text_of(profile_.chains[chain], ambiguous)),
                  cells_of(tally)});
        }
    }

    void emit_parts(const Emit& emit, size_t depth, std::span<const Part> parts,
                    const std::function<std::string(size_t)>& name_of_owner) const {
        for (const Part& part : parts) emit({depth, "| " + name_of_owner(part.owner), cells_of(part.tally)});
        if (parts.size() < 2) return;
        GridRow row{depth, "| imbalance", std::vector<Cell>(columns_.size())};
        for (size_t column = 0; column < columns_.size(); ++column) {
            const std::optional<size_t> event = columns_[column].total_of;
            if (!event) continue;
            const auto imbalance = imbalance_of(profile_, parts, *event);
            row.cells[column] = {imbalance ? "+" + format_percent(*imbalance) : "-"};
        }
        emit(row);
    }

    std::vector<Cell> cells_of(const Tally& tally) const {
        const Figures figures{tally, counts_of(profile_, tally)};
        std::vector<Cell> cells;
        cells.reserve(columns_.size());
        for (const TableColumn& column : columns_) cells.push_back(column.cell(figures));
        return cells;
    }

    std::string verdict_text(std::span<const Count> counts) const {
        const std::optional<Verdict> verdict = counts[leading_event(profile_, counts)].verdict;
        if (verdict != Verdict::good) return verdict ? std::string(name_of(*verdict)) : "";
        std::string text = "good";
        for (size_t event = 0; event < counts.size(); ++event) {
            if (counts[event].verdict.value_or(Verdict::good) == Verdict::good) continue;
            text += (text == "good" ? " except " : ", ") + as_printable(profile_.events[event].name);
        }
        return width_of(text) <= kVerdictWidth ? text : "good unless marked";
    }

    const Profile& profile_;
    const std::vector<Region>& regions_;  // one for each path
    const std::vector<size_t>& order_;
    std::vector<ColumnGroup> groups_;
    std::vector<TableColumn> columns_;  // of all groups, in order
    std::set<Status> metric_statuses_;
    bool has_ops_ = false;
};

void print_intervals(const Profile& profile, Output& out) {
    const std::vector<WholeCount>& whole = profile.run.whole;
    std::vector<ColumnGroup> groups;
    std::vector<bool> is_duration;
    for (const WholeCount& count : whole) {
        groups.push_back({"", {as_printable(count.event)}});
        is_duration.push_back(std::ranges::find(profile.events, count.event, &ReportedEvent::name)->nature ==
                              layout::Nature::duration);
    }
    print_grid(out, "interval ending at", groups, [&](const Emit& emit) {
        for (const Interval& interval : profile.run.intervals) {
            GridRow row{0, fmt::format("{:.3f} s", static_cast<double>(interval.end_nanoseconds) / 1e9), {}};
            for (size_t i = 0; i < whole.size(); ++i) {
                const std::optional<uint64_t> growth = interval.growth[i];
                row.cells.push_back({!growth
                                         ? "not counted"
                                         : prefix_of(status_in_interval(whole[i], growth)) +
                                               (is_duration[i] ? format_duration(static_cast<double>(*growth))
                                                               : format_count(*growth))});
            }
            emit(row);
        }
    });
}

}  // namespace

void render_table(const Profile& profile, Output& out) {
    print_heading(profile, out);
    if (!profile.tree_order.empty()) {
        const std::set<Status> metric_statuses = Table(profile).print(out);
        if (compares_ranks(profile)) print_ranks(profile, out);
        if (profile.has_series) print_series(profile, out);
        if (!profile.run.intervals.empty()) print_intervals(profile, out);
        print_notes(profile, metric_statuses, out);
    }
    print_warnings(profile, out);
}

}  // namespace perfregion
