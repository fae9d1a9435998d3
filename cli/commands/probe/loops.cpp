#include "cli/commands/probe/loops.hpp"

#include <span>

#include "cli/commands/probe/cache.hpp"
#include "cli/commands/probe/loop_work.hpp"
#include "cli/commands/probe/marked.hpp"

namespace perfregion::probe {
namespace {

struct LoopSizes {
    uint64_t calls;
    uint64_t hops;  // a power of 2
    uint64_t branch_rounds, addition_rounds, flop_rounds;
};
// A call is long beside the markers. All calls together outlast many turns, where the events must take turns.
constexpr LoopSizes kFullLoops{64, 8192, 100'000, 200'000, 500'000};
constexpr LoopSizes kQuickLoops{1, 1024, 600, 400, 200};

// Far enough apart that no prefetcher of neighbouring lines helps.
struct alignas(256) Hop {
    const Hop* next;
};
Hop all_hops[kFullLoops.hops];

// This generator visits every index before it repeats one, and has no stride.
void join_hops(std::span<Hop> hops) {
    for (uint64_t at = 0; at < hops.size(); ++at)
        hops[at].next = &hops[(at * kChainFactor + 1) % hops.size()];
}

void chase_cold_pointers(const LoopSizes& sizes) {
    const std::span hops(all_hops, sizes.hops);
    const uint64_t rounds = sizes.hops / kHopsOfARound;
    join_hops(hops);
    for (uint64_t call = 0; call < sizes.calls; ++call) {
        for (const Hop& hop : hops) evict(&hop);
        await_evictions();
        marked(kChaseRegion, [=] { chase(hops.data(), rounds); });
    }
}

}  // namespace

LoopResults run_topdown_loops(bool quick) {
    const LoopSizes& sizes = quick ? kQuickLoops : kFullLoops;
    chase_cold_pointers(sizes);
    // The sequence goes on from call to call, so that no predictor can learn it.
    uint64_t seed = 1;
    for (uint64_t call = 0; call < sizes.calls; ++call)
        marked(kBranchRegion, [&] { seed = branch_at_random(seed, sizes.branch_rounds); });
    for (uint64_t call = 0; call < sizes.calls; ++call)
        marked(kAdditionRegion, [&] { add_independently(sizes.addition_rounds); });
    return {};
}

LoopResults run_flop_loop(bool quick) {
    if (!can_do_arithmetic()) return {};
    const LoopSizes& sizes = quick ? kQuickLoops : kFullLoops;
    for (uint64_t call = 0; call < sizes.calls; ++call)
        marked(kFlopRegion, [&] { do_arithmetic(sizes.flop_rounds); });
    const uint64_t rounds = sizes.calls * sizes.flop_rounds;
    return {rounds * kFlopsOfARound, rounds * kVectorFlopsOfARound};
}

}  // namespace perfregion::probe
