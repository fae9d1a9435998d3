// The report for people: which figures the table has, and how each is spelled.
#include <fmt/core.h>

#include <algorithm>

#include "cli/analysis/metrics.hpp"
#include "cli/analysis/whole_process.hpp"
#include "cli/render/chain_text.hpp"
#include "cli/render/grid.hpp"
#include "cli/render/numbers.hpp"
#include "cli/render/render.hpp"
#include "cli/render/table_notes.hpp"
#include "cli/render/text.hpp"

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

class Table {
public:
    explicit Table(const Profile& profile)
        : profile_(profile),
          regions_(profile.sums.empty() ? profile.regions : profile.sums),
          order_(profile.sums.empty() ? profile.tree_order : profile.sums_order),
          metrics_(metrics_of(profile)),
          share_event_(share_event_of(profile)) {
        for (const Region& region : regions_) {
            has_ops_ = has_ops_ || region.tally.ops != region.tally.calls;
            has_threads_ = has_threads_ || region.tally.threads > 1;
        }
        for (size_t event = kTimeEvent + 1; event < profile.events.size(); ++event) {
            if (profile.events[event].available) events_.push_back(event);
        }
    }

    void print(Output& out) const {
        print_grid(out, "region", groups(), [this](const Emit& emit) { emit_rows(emit); });
    }

private:
    // cells_of() follows this order.
    std::vector<ColumnGroup> groups() const {
        std::vector<ColumnGroup> groups{{"", {"calls", "skipped", "unfinished"}}};
        groups.push_back({"time", {"total", "per call", "per op"}});
        groups.push_back({"share of", {as_printable(profile_.events[share_event_].name)}});
        for (const Metric& metric : metrics_) groups.push_back({"", {metric.title}});
        groups.push_back({"", {"threads", "ops"}});
        for (const size_t event : events_) {
            groups.push_back({as_printable(profile_.events[event].name), {"total", "per call", "per op"}});
        }
        groups.push_back({.title = "", .headings = {"verdict"}, .is_prose = true});
        return groups;
    }

    void emit_rows(const Emit& emit) const {
        for (const size_t index : order_) {
            const Region& region = regions_[index];
            const std::string& name = profile_.names[region.name];
            emit({region.depth, name.empty() ? "\"\"" : as_printable(name),
                  region.tally.entered() ? cells_of(region.tally) : std::vector<Cell>{}});
            emit_chains(emit, region);
            emit_parts(emit, region.depth + 1, region.per_process, [this](size_t owner) {
                const ProfiledProcess& process = profile_.processes[owner];
                return fmt::format("process {} {}", process.pid, as_printable(process.name));
            });
            emit_parts(emit, region.depth + 1, region.per_thread, [this](size_t owner) {
                const ProfiledThread& thread = profile_.threads[owner];
                const std::string pid = profile_.processes.size() > 1
                                            ? fmt::format("{}/", profile_.processes[thread.process].pid)
                                            : "";
                return fmt::format("thread {}{} {}", pid, thread.tid, as_printable(thread.name));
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
                    const std::function<std::string(size_t)>& label_of) const {
        for (const Part& part : parts) emit({depth, "| " + label_of(part.owner), cells_of(part.tally)});
        if (parts.size() < 2) return;
        GridRow row{depth, "| imbalance", std::vector<Cell>(3)};
        const auto add_imbalance = [&](size_t event) {
            const auto imbalance = imbalance_of(profile_, parts, event);
            row.cells.push_back({imbalance ? "+" + format_percent(*imbalance) : "-"});
            row.cells.resize(row.cells.size() + 2);
        };
        add_imbalance(kTimeEvent);
        row.cells.resize(row.cells.size() + metrics_.size() + 3);  // with share, threads and ops
        for (const size_t event : events_) add_imbalance(event);
        emit(row);
    }

    // The program's total has no calls, and so no figures for them and no verdict.
    std::vector<Cell> cells_of(const Tally& tally) const {
        const std::vector<Count> counts = counts_of(profile_, tally);
        const auto count_if = [](bool shown, uint64_t count) {
            return Cell{shown ? format_count(count) : ""};
        };
        std::vector<Cell> cells{count_if(tally.entered(), tally.calls),
                                count_if(tally.skipped_calls != 0, tally.skipped_calls),
                                count_if(tally.unfinished != 0, tally.unfinished)};
        add_event(cells, kTimeEvent, counts[kTimeEvent], tally);
        const Count& share = counts[share_event_];
        cells.push_back({share.share ? prefix_of(share.status) + format_percent(*share.share) : ""});
        for (const Metric& metric : metrics_) cells.push_back(metric_cell(evaluate(metric, counts)));
        cells.push_back(count_if(tally.threads != 0 && has_threads_, tally.threads));
        cells.push_back(count_if(tally.calls != 0 && has_ops_, tally.ops));
        for (const size_t event : events_) add_event(cells, event, counts[event], tally);
        cells.push_back({"", tally.entered() ? verdict_text(counts) : ""});
        return cells;
    }

    void add_event(std::vector<Cell>& cells, size_t event, const Count& count, const Tally& tally) const {
        const bool is_time = profile_.events[event].nature == layout::Nature::duration;
        Cell total{tally.outer_calls == 0 ? "-" : "not counted"};
        if (count.value) {
            total.text =
                prefix_of(count.status) +
                (is_time ? format_duration(static_cast<double>(*count.value)) : format_count(*count.value));
            if (tally.entered()) total.note = mark_of(*count.verdict);
            if (count.status != Status::measured) total.note += " (" + format_percent(count.coverage) + ")";
        }
        cells.push_back(total);
        const auto mean = [&](bool shown, std::optional<double> value) {
            if (!shown || !value) return Cell{};
            return Cell{prefix_of(count.status) + (is_time ? format_duration(*value) : format_mean(*value))};
        };
        // Where there are operations, they are what counts are compared by.
        cells.push_back(mean(event == kTimeEvent || !has_ops_, count.per_call));
        cells.push_back(mean(event == kTimeEvent ? tally.ops != tally.calls : has_ops_, count.per_op));
    }

    static Cell metric_cell(const std::optional<MetricValue>& metric) {
        if (!metric) return {"-"};
        return {fmt::format("{}{:.2f}", metric->status == Status::measured ? "" : "~", metric->value),
                std::string(mark_of(metric->verdict))};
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
    std::vector<Metric> metrics_;
    size_t share_event_;
    std::vector<size_t> events_;  // that get columns after those of time
    bool has_ops_ = false;
    bool has_threads_ = false;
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
        Table(profile).print(out);
        if (!profile.run.intervals.empty()) print_intervals(profile, out);
        print_notes(profile, out);
    }
    print_warnings(profile, out);
}

}  // namespace perfregion
