#include "cli/report/saved/saved_report.hpp"

namespace perfregion::saved {
namespace {

void add_known(std::optional<double>& sum, std::optional<double> more) {
    sum = sum && more ? std::optional(*sum + *more) : std::nullopt;
}

void add_known(std::optional<CallsAndTime>& sum, const std::optional<CallsAndTime>& more) {
    if (!sum || !more) return sum.reset();
    sum->calls += more->calls;
    sum->nanoseconds += more->nanoseconds;
}

void add_count(Count& sum, const Count& more, double share_of_more) {
    sum.coverage += (more.coverage - sum.coverage) * share_of_more;
    if (!sum.value && !more.value) return;
    if (!sum.is_complete() || !more.is_complete()) {
        sum.status = "partial";
    } else if (sum.status == "measured") {
        sum.status = more.status;
    }
    sum.value = sum.value.value_or(0) + more.value.value_or(0);
    sum.raw = sum.raw.value_or(0) + more.raw.value_or(0);
    add_known(sum.self, more.self);
    sum.uncertainty += more.uncertainty;
    if (sum.runs.size() != more.runs.size()) sum.runs.clear();
    for (size_t run = 0; run < sum.runs.size(); ++run) sum.runs[run] += more.runs[run];
}

}  // namespace

void add_figures(Figures& sum, const Figures& more) {
    const double skipped_calls = sum.skipped_calls + more.skipped_calls;
    if (sum.calls == 0) {
        sum = more;
    } else if (more.calls != 0) {
        sum.calls += more.calls;
        sum.ops += more.ops;
        add_known(sum.off_cpu, more.off_cpu);
        sum.metrics.clear();
        for (const auto& entry : more.counts) sum.counts.try_emplace(entry.first);
        for (auto& [event, count] : sum.counts) {
            const auto other = more.counts.find(event);
            add_count(count, other == more.counts.end() ? Count{} : other->second, more.calls / sum.calls);
        }
    }
    sum.skipped_calls = skipped_calls;
}

}  // namespace perfregion::saved
