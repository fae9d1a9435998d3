#include "cli/profile/series.hpp"

#include <fmt/format.h>

#include "cli/profile/saturating.hpp"
#include "cli/profile/scaling.hpp"
#include "common/values/numbers.hpp"

namespace perfregion {

uint64_t calls_in(std::span<const ThreadSeries> series) {
    uint64_t calls = 0;
    for (const ThreadSeries& one : series) calls += one.calls->size();
    return calls;
}

std::shared_ptr<const SeriesSource> SeriesCatalog::add(const recorded::Process& process,
                                                       std::span<const EventSource> events) {
    const layout::ProcessHeader& header = process.header;
    if (run_start_ == 0) run_start_ = header.start_nanoseconds;
    if (header.series_limit == 0) return nullptr;
    recorded_ = true;
    for (const recorded::Node& node : process.nodes) {
        add_to(calls_, node.calls);
        if (header.series_full != 0) add_to(dropped_, node.calls - (node.series ? node.series->size() : 0));
    }
    if (header.series_full != 0) reached_limit_ = header.series_limit;

    const layout::ClockRate rate = clock_rate_of(header);
    if (rate.ticks == 0) return nullptr;
    const uint64_t start_ns = header.start_nanoseconds - std::min(run_start_, header.start_nanoseconds);
    return std::make_shared<const SeriesSource>(
        SeriesSource{{events.begin(), events.end()}, rate, header.start_ticks, start_ns});
}

std::optional<Warning> SeriesCatalog::warning() const {
    if (dropped_ == 0) return std::nullopt;
    return Warning{
        "series-full",
        fmt::format("the series lacks the last {} of {} calls: a process reached the limit of {:.5g} MiB, "
                    "or ran out of space. The totals hold every call. Raise --series-limit, or "
                    "keep fewer calls with --every",
                    dropped_, calls_, static_cast<double>(reached_limit_) / kMebibyte)};
}

}  // namespace perfregion
