#include "cli/profile/dead_counters.hpp"

#include <linux/perf_event.h>

#include <algorithm>

#include "cli/profile/saturating.hpp"
#include "cli/profile/scaling.hpp"
#include "events/designs.hpp"
#include "events/generic.hpp"
#include "events/spelling.hpp"

namespace perfregion {
namespace {

// Work is in instructions, cycles or nanoseconds on a CPU, which are alike within a small factor.
// A process starts cold, and so soon misses. A thread may start warm, and regions may be nothing but hot
// loops.
constexpr double kWorkFromProcessStart = 1e5;
constexpr double kWorkOfWholeThreads = 1e6;
constexpr double kWorkOfRegions = 1e8;
constexpr double kWorkForDoubt = 1e6;

enum class Occurs { always, in_every_program, in_long_programs, perhaps_never, often_never };

// How much was done while a counter stayed at 0.
struct Work {
    bool counter_ran = false;
    double from_process_start = 0;
    double of_whole_threads = 0;
    double of_regions = 0;
};

// Prefetches and the other NUMA nodes may really be unused.
bool is_common_cache_event(uint64_t config) {
    return (config & 0xff) != PERF_COUNT_HW_CACHE_NODE &&
           (config >> 8 & 0xff) != PERF_COUNT_HW_CACHE_OP_PREFETCH;
}

Occurs occurrence_of(const ReportedEvent& event) {
    const std::string_view name = base_of(event.canonical);
    const bool is_the_kernels = event.nature == layout::Nature::kernel ||
                                event.nature == layout::Nature::duration || name.starts_with("software/") ||
                                name.starts_with("tracepoint/");
    if (is_the_kernels || name.starts_with("fp-")) return Occurs::often_never;
    if (event.canonical.ends_with(":k")) return Occurs::perhaps_never;
    if (event.nature == layout::Nature::retired || name == "cycles") return Occurs::always;
    // No list vouches for a bare code, and one that the CPU does not know opens and counts nothing.
    const bool is_bare_code =
        name.starts_with('r') && name.find_first_not_of("0123456789abcdef", 1) == name.npos;
    if (name.starts_with("L2-") || is_bare_code) return Occurs::in_long_programs;
    const std::optional<char> letter = topdown_letter_of(stem_of(event.canonical));
    if (letter && kCommonLetters.find(*letter) != std::string_view::npos) return Occurs::in_long_programs;
    CounterSpec counter{};
    if (!encode_generic(name, counter)) return Occurs::perhaps_never;
    if (counter.type == PERF_TYPE_SOFTWARE) return Occurs::often_never;
    const bool is_common = counter.type == PERF_TYPE_HARDWARE ||
                           (counter.type == PERF_TYPE_HW_CACHE && is_common_cache_event(counter.config));
    return is_common ? Occurs::in_every_program : Occurs::perhaps_never;
}

Liveness liveness_of_zero(const ReportedEvent& event, const Work& work) {
    const Occurs occurs = occurrence_of(event);
    if (!work.counter_ran || occurs == Occurs::often_never) return Liveness::untried;
    const bool is_enough = work.from_process_start >= kWorkFromProcessStart ||
                           work.of_whole_threads >= kWorkOfWholeThreads || work.of_regions >= kWorkOfRegions;
    if (occurs == Occurs::always || (occurs == Occurs::in_every_program && is_enough)) return Liveness::dead;
    if (std::max(work.of_whole_threads, work.of_regions) < kWorkForDoubt) return Liveness::untried;
    return occurs == Occurs::in_long_programs ? Liveness::dead : Liveness::doubtful;
}

bool ever_counted(const recorded::Process& process, uint32_t column) {
    const auto in_node = [&](const recorded::Node& node) { return node.columns[column].raw != 0; };
    const auto in_thread = [&](const recorded::ThreadPart& thread) {
        return column < thread.totals.size() && thread.totals[column] != 0;
    };
    const auto in_markers = [&](const recorded::Calibration& calibration) {
        return calibration.has_counters && calibration.columns[column].pair != 0;
    };
    return std::ranges::any_of(process.nodes, in_node) || std::ranges::any_of(process.threads, in_thread) ||
           std::ranges::any_of(process.calibrations, in_markers);
}

// Instructions, else cycles.
std::optional<uint32_t> column_of_work(const recorded::Process& process) {
    for (const char* name : {"instructions:", "cycles:"}) {
        for (const recorded::Event& event : process.events) {
            const bool counted = event.column != layout::kNoColumn && event.canonical.starts_with(name);
            if (counted && ever_counted(process, event.column)) return event.column;
        }
    }
    return std::nullopt;
}

double time_on_cpu(const recorded::Process& process, const recorded::Node& node) {
    const layout::ClockRate rate = clock_rate_of(process.header);
    if (rate.ticks == 0 || process.threads[node.thread].times.sees_off_cpu == 0) return 0;
    const recorded::Column& ticks = node.columns[layout::kTimeColumn];
    const int64_t nanoseconds = converted(saturated(Wide{ticks.raw} - ticks.cost), rate);
    return static_cast<double>(nanoseconds) - static_cast<double>(node.details.off_cpu_nanoseconds);
}

Work work_under(const recorded::Process& process, const EventSource& source) {
    const std::optional<uint32_t> measure = column_of_work(process);
    Work work;
    for (const recorded::ThreadPart& thread : process.threads) {
        if (thread.totals.size() < process.header.columns) continue;
        const Running running = running_of(source.groups, thread.groups, 1);
        const double done =
            measure ? static_cast<double>(thread.totals[*measure]) * running.share : running.nanoseconds;
        work.counter_ran = work.counter_ran || done != 0;
        work.of_whole_threads += done;
        if (thread.from_start) work.from_process_start += done;
    }
    for (const recorded::Node& node : process.nodes) {
        const uint64_t calls = counted_calls_of(node, source.column);
        const double share = calls == 0 ? 0 : running_of(source.groups, node.groups, calls).share;
        if (share < kSliver) continue;
        work.counter_ran = true;
        if (node.parent) continue;
        const double done =
            measure ? static_cast<double>(node.columns[*measure].raw) : time_on_cpu(process, node);
        work.of_regions += done * share;
    }
    return work;
}

}  // namespace

Liveness liveness_in(const recorded::Process& process, const ReportedEvent& event,
                     const EventSource& source) {
    if (process.header.mode == layout::Mode::simulate || ever_counted(process, source.column))
        return Liveness::alive;
    return liveness_of_zero(event, work_under(process, source));
}

Liveness liveness_in(std::span<const WholeCount> counts, const ReportedEvent& event,
                     const WholeCount& count) {
    if (count.value != 0) return count.value ? Liveness::alive : Liveness::untried;
    for (const char* name : {"instructions", "cycles", "task-clock", "time"}) {
        const auto measure = std::ranges::find(counts, name, &WholeCount::event);
        if (measure == counts.end() || measure->value.value_or(0) == 0) continue;
        const double done = static_cast<double>(*measure->value) * count.coverage;
        return liveness_of_zero(event, {count.coverage >= kSliver, done, done, 0});
    }
    return Liveness::untried;
}

}  // namespace perfregion
