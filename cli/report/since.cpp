#include "cli/report/since.hpp"

#include <fmt/format.h>

#include "cli/profile/warnings.hpp"
#include "cli/report/tree_order.hpp"

namespace perfregion {
namespace {

void each_call_of(const ThreadSeries& series, const auto& visit) {
    recorded::Call call;
    for (recorded::CallLog::Cursor cursor(*series.calls); cursor.next(call);) visit(call);
}

// The series are one thread's.
void drop_first_ended(std::span<ThreadSeries* const> all, uint64_t calls) {
    std::vector<uint64_t> ends;
    for (const ThreadSeries* series : all)
        each_call_of(*series, [&](const auto& call) { ends.push_back(call.end_order); });
    if (calls == 0 || ends.empty()) return;
    const auto last = ends.begin() + static_cast<ptrdiff_t>(std::min<uint64_t>(calls, ends.size()) - 1);
    std::nth_element(ends.begin(), last, ends.end());
    for (ThreadSeries* series : all) {
        auto later = std::make_shared<recorded::CallLog>();
        each_call_of(*series, [&](const auto& call) {
            if (call.end_order > *last) later->append(call);
        });
        series->calls = std::move(later);
    }
}

// What an owner is known by in any report of its run.
std::string identity_of(const Report& report, Key key, size_t owner) {
    if (key == Key::caller) return report.chains[owner].identity();
    if (key == Key::process) return std::to_string(report.processes[owner].pid);
    return fmt::format("{}/{}", report.processes[report.threads[owner].process].pid,
                       report.threads[owner].tid);
}

bool ranks_share_a_pid(const Report& report) {
    std::map<int32_t, std::optional<uint32_t>> ranks;
    return std::ranges::any_of(report.processes, [&](const ProfiledProcess& process) {
        return ranks.try_emplace(process.pid, process.place.rank).first->second != process.place.rank;
    });
}

class Subtractor {
public:
    Subtractor(Report& report, Report earlier) : report_(report), earlier_(std::move(earlier)) {}

    void run() {
        check_run();
        earlier_ = regrouped(std::move(earlier_), report_.breakdown.grouping);
        align_events();
        const std::vector<size_t> places =
            TreeIndex(report_.regions, report_.chains, report_.breakdown.grouping)
                .place_all(earlier_.regions, earlier_.chains);
        for (size_t i = 0; i < places.size(); ++i)
            subtract_region(report_.regions[places[i]], earlier_.regions[i]);
        report_.order = tree_order_of(report_.regions);
        report_.program.reset();  // threads' totals are written only as they end
        report_.for_each_figures([&](Figures& figures) {
            for (Count& count : figures.counts) count.share.reset();
            evaluate(report_.metrics, figures);
        });
        std::vector<Interval>& intervals = report_.run.intervals;
        intervals.erase(intervals.begin(), intervals.begin() + std::min(std::ssize(intervals),
                                                                        std::ssize(earlier_.run.intervals)));
        report_.since = earlier_.source;
        subtract(report_.hot, earlier_.hot);
        report_.sampling_cost.reset();
        subtract_marker_cost();
        restate_cost_warnings(report_);
    }

private:
    [[noreturn]] void refuse(std::string_view why) const {
        throw std::runtime_error(fmt::format("--since: {} {}", earlier_.source, why));
    }

    void check_run() const {
        constexpr std::string_view kFix =
            "save one with `perfregion report --format json` while this one runs";
        if (!earlier_.run.run) refuse(fmt::format("does not say which run it is of; {}", kFix));
        if (earlier_.run.run != report_.run.run)
            refuse(fmt::format("is a report of another run; {}, or compare two runs with `perfregion diff`",
                               kFix));
        if (report_.repeat > 1 || report_.passes > 1)
            refuse("is of several runs: record without --repeat and --passes");
        if (earlier_.since || earlier_.hidden_regions != 0)
            refuse("holds only a part of the run; save it without --since, --filter and --top");
        const Breakdown& wanted = report_.breakdown;
        if (earlier_.breakdown.grouping > wanted.grouping)
            refuse("was saved with --flat: add --flat here too");
        if ((report_.has_series || wanted.per_process || wanted.per_thread) && ranks_share_a_pid(report_))
            refuse(
                "knows processes by their ids, which repeat among these ranks; leave out --series, "
                "--per-process and --per-thread");
        if (earlier_.regions.empty()) return;
        if (wanted.per_thread && !earlier_.breakdown.per_thread) refuse("was saved without --per-thread");
        if (wanted.per_process && !earlier_.breakdown.per_process) refuse("was saved without --per-process");
    }

    // Later processes may have added events.
    void align_events() {
        earlier_.for_each_figures([&](Figures& figures) {
            std::vector<Count> counts;
            for (const ReportedEvent& event : report_.events) {
                const auto found = std::ranges::find(earlier_.events, event.name, &ReportedEvent::name);
                counts.push_back(found == earlier_.events.end()
                                     ? Count{}
                                     : figures.counts[found - earlier_.events.begin()]);
            }
            figures.counts = std::move(counts);
        });
    }

    void take_off(Figures& figures, const Figures& earlier) const {
        if (earlier.calls > figures.calls)
            refuse("has calls that the recording lacks: the recording is damaged, or an earlier copy");
        subtract(figures, earlier);
    }

    void subtract_region(Report::Region& region, const Report::Region& earlier) const {
        if (!earlier.figures.entered()) return;
        take_off(region.figures, earlier.figures);
        subtract(region.hot, earlier.hot);
        for (auto& [key, parts] : region.parts) {
            std::map<std::string, const Figures*> known;
            for (const auto& part : earlier.parts_by(key))
                known[identity_of(earlier_, key, part.owner)] = &part.figures;
            for (auto& part : parts) {
                const auto found = known.find(identity_of(report_, key, part.owner));
                if (found != known.end()) take_off(part.figures, *found->second);
            }
        }
        region.drop_idle_parts();
        if (report_.has_series) subtract_series(region, earlier);
    }

    void subtract_series(Report::Region& region, const Report::Region& earlier) const {
        std::map<std::string, std::vector<ThreadSeries*>> by_thread;
        for (ThreadSeries& series : region.series)
            by_thread[identity_of(report_, Key::thread, series.thread)].push_back(&series);
        for (const auto& part : earlier.parts_by(Key::listed_calls))
            drop_first_ended(by_thread[identity_of(earlier_, Key::thread, part.owner)], part.figures.calls);
        // Without the earlier series, there is no telling which calls are later.
        std::erase_if(region.series, [&](const ThreadSeries& series) {
            return !earlier_.has_series || series.calls->size() == 0;
        });
        region.series_dropped =
            region.figures.calls - std::min(region.figures.calls, calls_in(region.series));
    }

    // A report from before the first marker has no cost.
    void subtract_marker_cost() {
        std::optional<MarkerCost>& cost = report_.marker_cost;
        if (earlier_.regions.empty() || !cost) return;
        if (!earlier_.marker_cost) return cost.reset();
        cost->calls -= std::min(cost->calls, earlier_.marker_cost->calls);
        cost->nanoseconds -= std::min(cost->nanoseconds, earlier_.marker_cost->nanoseconds);
    }

    Report& report_;
    Report earlier_;
};

}  // namespace

void subtract_earlier(Report& report, Report earlier) { Subtractor(report, std::move(earlier)).run(); }

}  // namespace perfregion
