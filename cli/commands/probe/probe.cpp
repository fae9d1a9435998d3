// The program that `perfregion calibrate` profiles. It knows the library through the public header alone.
//     perfregion-probe FILE full|quick EVENT...
//     perfregion-probe FILE full|quick topdown|flops
//     perfregion-probe FILE chains
#include <perfregion.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>

#include "cli/commands/probe/chains.hpp"
#include "cli/commands/probe/loops.hpp"
#include "cli/commands/probe/marked.hpp"
#include "cli/commands/probe/results.hpp"
#include "cli/commands/probe/timing.hpp"
#include "cli/commands/probe/work.hpp"

namespace perfregion::probe {
namespace {

struct Effort {
    uint64_t empty_calls, work_calls, loops, chain_rounds, multiplications;
};
constexpr Effort kFull{kMostCalls, 15, std::size(kLoopRounds), 16'384, 262'144};
constexpr Effort kQuick{16, 3, std::size(kLoopRounds) - 1, 64, 0};

Results results;
std::span<char*> events;

[[noreturn]] void fail(const char* what) {
    std::perror(what);
    std::exit(1);
}

void keep(CallValues& per_call, uint64_t call, uint64_t value) {
    (call == 0 ? per_call.first : per_call.values[call - 1]) = value;
    per_call.calls = call;
}

void keep_last(const char* region, uint64_t call, Readings& readings) {
    for (size_t event = 0; event < events.size(); ++event) {
        uint64_t value = 0;
        keep(readings[event], call, region_last(region, events[event], &value) == 0 ? value : kNotCounted);
    }
}

template <class Work>
void count(const char* region, uint64_t calls, Readings& readings, Work work) {
    for (uint64_t call = 0; call <= calls; ++call) {
        marked(region, work);
        keep_last(region, call, readings);
    }
}

void time_markers(uint64_t calls) {
    const uint64_t started = now();
    region_begin("start");
    results.start_up = now() - started;
    region_end("start");
    for (uint64_t call = 0; call <= calls; ++call) {
        const uint64_t idle = now();
        const uint64_t before = now();
        region_begin("timed");
        const uint64_t inside = now();
        region_end("timed");
        const uint64_t after = now();
        keep(results.clock, call, before - idle);
        keep(results.begin, call, inside - before);
        keep(results.end, call, after - inside);
    }
}

template <size_t... kLoop>
void count_loops(const Effort& effort, std::index_sequence<kLoop...> /*loops*/) {
    ((kLoop < effort.loops
          ? count("loop", effort.work_calls, results.loops[kLoop], [] { spin<kLoopRounds[kLoop]>(); })
          : void()),
     ...);
}

void count_faults(uint64_t calls, uint64_t pages, Readings& readings) {
    const size_t size = pages * kPageStride;
    for (uint64_t call = 0; call <= calls; ++call) {
        void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) fail("perfregion-probe: mmap");
        madvise(memory, size, MADV_NOHUGEPAGE);
        marked("faults", [=] { touch(static_cast<char*>(memory), pages); });
        keep_last("faults", call, readings);
        munmap(memory, size);
    }
}

template <class Work>
[[gnu::always_inline]] inline uint64_t ticks_of(Work work) {
    const uint64_t before = now();
    work();
    return now() - before;
}

void count_chain(const Effort& effort) {
    results.chain_length = effort.chain_rounds * kChainRound;
    for (uint64_t call = 0; call <= effort.work_calls; ++call) {
        uint64_t ticks = 0;
        marked("chain", [&] { ticks = ticks_of([&] { add_in_chain(effort.chain_rounds); }); });
        keep(results.chain_marked, call, ticks);
        keep_last("chain", call, results.chain);
    }
}

// Unmarked additions give the frequency. They take turns with the multiplications, so that both see the same.
void count_multiplications(const Effort& effort) {
    for (uint64_t call = 0; call <= effort.work_calls; ++call) {
        keep(results.chain_unmarked, call, ticks_of([&] { add_in_chain(effort.chain_rounds); }));
        uint64_t ticks = 0;
        marked("products", [&] { ticks = ticks_of([&] { multiply_in_chain(effort.multiplications); }); });
        keep(results.products_marked, call, ticks);
        keep_last("products", call, results.products);
    }
}

// Or keeping a reading could fault between two calls. A memset would take a model minutes.
void fault_results_in() {
    constexpr size_t kSmallestPage = 4096;
    auto* bytes = reinterpret_cast<volatile char*>(&results);
    for (size_t at = 0; at < sizeof results; at += kSmallestPage) bytes[at] = 0;
}

void measure(const Effort& effort) {
    fault_results_in();
    const Instant start = instant();
    time_markers(effort.empty_calls);
    count(kEmptyRegion, effort.empty_calls, results.empty, [] {});
    count_loops(effort, std::make_index_sequence<std::size(kLoopRounds)>());
    for (size_t i = 0; i < std::size(kFaultedPages); ++i)
        count_faults(effort.work_calls, kFaultedPages[i], results.faults[i]);
    count_chain(effort);
    if (effort.multiplications != 0) count_multiplications(effort);
    results.nanoseconds_per_tick = nanoseconds_per_tick_since(start);
}

template <class Found>
int hand_over(const Found& found, const char* path) {
    std::FILE* file = std::fopen(path, "wb");
    if (file == nullptr || std::fwrite(&found, sizeof found, 1, file) != 1 || std::fclose(file) != 0)
        fail(path);
    return 0;
}

}  // namespace
}  // namespace perfregion::probe

int main(int argc, char** argv) {
    using namespace perfregion::probe;
    const std::span arguments(argv, argc);
    const bool wants_chains = arguments.size() == 3 && std::strcmp(arguments[2], kChainsArgument) == 0;
    const bool has_events = arguments.size() >= 4 && arguments.size() - 3 <= kMostEvents;
    if (!(wants_chains || has_events) || perfregion_library() == nullptr) {
        std::fputs("perfregion-probe needs the library and its arguments: run `perfregion calibrate`\n",
                   stderr);
        return 2;
    }
    if (wants_chains) return hand_over(run_chains(), arguments[1]);
    const bool quick = std::strcmp(arguments[2], "quick") == 0;
    if (std::strcmp(arguments[3], kTopDownLoops) == 0)
        return hand_over(run_topdown_loops(quick), arguments[1]);
    if (std::strcmp(arguments[3], kFlopLoop) == 0) return hand_over(run_flop_loop(quick), arguments[1]);
    events = arguments.subspan(3);
    measure(quick ? kQuick : kFull);
    return hand_over(results, arguments[1]);
}
