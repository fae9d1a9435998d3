#include "cli/commands/probe/chains.hpp"

#include <perfregion.h>

#include <algorithm>
#include <cmath>

#include "cli/commands/probe/cache.hpp"
#include "cli/commands/probe/timing.hpp"
#include "cli/commands/probe/work.hpp"

namespace perfregion::probe {
namespace {

// Marked and unmarked take this many turns, so that both see the same frequency.
constexpr size_t kTurns = 21;
constexpr uint64_t kNanosecondsOfATurn = 200'000;
constexpr uint64_t kMostCallsOfATurn = 200;
// Long beside a read of the clock, and short beside a time slice: most such runs are not interrupted.
constexpr uint64_t kUnmarkedMultiplications = 32'768;

// On a page each, where no prefetcher follows.
struct alignas(4096) Link {
    Link* volatile next;
};
Link links[16];

void join_links() {
    constexpr size_t kStep = 7;
    for (size_t at = 0; at < std::size(links); ++at) links[at].next = &links[(at + kStep) % std::size(links)];
}

// Returns while the loads are still in flight, since nothing waits for the last.
[[gnu::always_inline]] inline void start_misses() {
    for (const Link& link : links) evict(&link);
    await_evictions();
    const Link* link = links;
    for (size_t miss = 0; miss < std::size(links); ++miss) link = link->next;
}

[[gnu::always_inline]] inline void marked_chain(const char* region, uint64_t multiplications) {
    region_begin(region);
    multiply_in_chain(multiplications);
    region_end(region);
}

[[gnu::noinline]] void call_region(Setting setting, size_t length, uint64_t multiplications) {
    const char* region = kChainRegions[setting][length].data();
    if (setting == after_misses) start_misses();
    if (setting != parent) return marked_chain(region, multiplications);
    const char* inner = kChainRegions[nested][length].data();
    region_begin(region);
    multiply_in_chain(multiplications);
    marked_chain(inner, multiplications);
    region_end(region);
}

// Runs `between` after each unmarked chain. The median leaves out those that were interrupted.
template <class Work>
double ticks_of_a_multiplication(Work between) {
    std::array<uint64_t, kTurns> turns{};
    for (uint64_t& ticks : turns) {
        const uint64_t before = now();
        multiply_in_chain(kUnmarkedMultiplications);
        ticks = now() - before;
        between();
    }
    std::ranges::sort(turns);
    return static_cast<double>(turns[kTurns / 2]) / kUnmarkedMultiplications;
}

// Returns the ticks that one chain takes without markers.
double run_region(Setting setting, size_t length, uint64_t multiplications) {
    const uint64_t calls =
        std::clamp<uint64_t>(kNanosecondsOfATurn / kChainLengths[length], 1, kMostCallsOfATurn);
    const double each = ticks_of_a_multiplication([&] {
        for (uint64_t call = 0; call < calls; ++call) call_region(setting, length, multiplications);
    });
    return each * static_cast<double>(multiplications);
}

}  // namespace

ChainResults run_chains() {
    join_links();
    const Instant start = instant();
    const double first_ticks = ticks_of_a_multiplication([] {});
    const double first_nanoseconds = first_ticks * nanoseconds_per_tick_since(start);

    ChainResults found{};
    for (size_t length = 0; length < std::size(kChainLengths); ++length) {
        const auto multiplications =
            static_cast<uint64_t>(std::ceil(static_cast<double>(kChainLengths[length]) / first_nanoseconds));
        for (const Setting setting : {alone, parent, after_misses}) {
            const double ticks = run_region(setting, length, multiplications);
            const double nanoseconds = ticks * nanoseconds_per_tick_since(start);
            found.nanoseconds[setting][length] = setting == parent ? 2 * nanoseconds : nanoseconds;
            if (setting == parent) found.nanoseconds[nested][length] = nanoseconds;
        }
    }
    return found;
}

}  // namespace perfregion::probe
