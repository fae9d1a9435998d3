#include "cli/profile/other_threads.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/profile/scaling.hpp"

namespace perfregion {
namespace {

constexpr double kNotableUnmarkedShare = 0.1;
// Less than this can be the cost of starting and ending threads.
constexpr double kLeastUnmarkedNanoseconds = 3e6;
// Under simulation, also of translating the code that does so.
constexpr double kLeastUnmarkedNanosecondsInSimulation = 15e6;

// Time off the CPU is included where it is not known.
double nanoseconds_in_regions(const recorded::Process& process) {
    const layout::ClockRate rate = clock_rate_of(process.header);
    if (rate.ticks == 0) return 0;
    const double tick = static_cast<double>(rate.nanoseconds) / static_cast<double>(rate.ticks);
    // A region's time has that of its children, but for those in an unfinished call.
    std::vector<double> of_children(process.nodes.size());
    double sum = 0;
    for (size_t i = process.nodes.size(); i-- > 0;) {
        const recorded::Node& node = process.nodes[i];
        const double wall = tick * static_cast<double>(node.columns[layout::kTimeColumn].raw);
        const double own = wall - static_cast<double>(node.details.off_cpu_nanoseconds);
        double& parent = node.parent ? of_children[*node.parent] : sum;
        parent += std::max(own, of_children[i]);
    }
    return sum;
}

}  // namespace

void OtherThreadsCollector::add(const recorded::Process& process) {
    if (process.nodes.empty() || process.counts_all_threads()) return;
    ++processes_;
    const layout::ProcessCpuTime& time = process.header.cpu_time;
    const auto whole = static_cast<double>(time.nanoseconds);
    const double unmarked = std::min(static_cast<double>(time.unmarked_nanoseconds), whole);
    const bool is_simulated = process.header.mode == layout::Mode::simulate;
    if (unmarked < (is_simulated ? kLeastUnmarkedNanosecondsInSimulation : kLeastUnmarkedNanoseconds)) return;
    if (unmarked <= kNotableUnmarkedShare * whole) return;
    // The marked threads may have done most of their work since the time was noted.
    if (time.is_final == 0 &&
        unmarked <= kNotableUnmarkedShare * (unmarked + nanoseconds_in_regions(process)))
        return;
    ++notable_processes_;
    nanoseconds_ += whole;
    unmarked_nanoseconds_ += unmarked;
    if (time.is_final == 0) is_final_ = false;
}

std::optional<Warning> OtherThreadsCollector::warning() const {
    if (notable_processes_ == 0) return std::nullopt;
    const std::string where = notable_processes_ == processes_
                                  ? ""
                                  : fmt::format(" in {} of {} processes", notable_processes_, processes_);
    return Warning{
        kOtherThreadsWarning,
        fmt::format("{:.0f}% of the CPU time{}{} went to threads that reached no marker: add --all-threads "
                    "to count them, or "
                    "mark or hook the function that they run, or add --openmp for OpenMP",
                    100 * unmarked_nanoseconds_ / nanoseconds_, where, is_final_ ? "" : ", when last seen,")};
}

}  // namespace perfregion
