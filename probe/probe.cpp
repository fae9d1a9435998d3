// perfregion-probe FILE full|quick EVENT...: the program that `perfregion calibrate` profiles. It knows the
// library through the public header alone.
#include <perfregion.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <span>
#include <utility>

#include "common/arch/arch.hpp"
#include "probe/results.hpp"
#include "probe/work.hpp"

namespace perfregion::probe {
namespace {

struct Effort {
    uint64_t empty_calls, work_calls, loops, chain_rounds;
};
constexpr Effort kFull{kMostCalls, 15, std::size(kLoopRounds), 16'384};
constexpr Effort kQuick{16, 3, std::size(kLoopRounds) - 1, 64};

Results results;
std::span<char*> events;

[[noreturn]] void fail(const char* what) {
    std::perror(what);
    std::exit(1);
}

[[gnu::always_inline]] inline uint64_t now() {
    arch::fence();
    const uint64_t ticks = arch::ticks();
    arch::fence();
    return ticks;
}

struct Instant {
    uint64_t ticks, nanoseconds;
};

// Both clocks at once: the tightest of a few tries.
Instant instant() {
    Instant best{};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 4; ++attempt) {
        timespec time{};
        const uint64_t before = now();
        clock_gettime(CLOCK_MONOTONIC_RAW, &time);
        const uint64_t width = now() - before;
        if (width >= tightest) continue;
        tightest = width;
        best = {before + width / 2, static_cast<uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec)};
    }
    return best;
}

void keep(Samples& samples, uint64_t call, uint64_t value) {
    (call == 0 ? samples.first : samples.values[call - 1]) = value;
    samples.calls = call;
}

// In a function of its own, so that the compiler moves nothing of the caller's into the region.
template <class Work>
[[gnu::noinline]] void marked(const char* region, Work work) {
    region_begin(region);
    work();
    region_end(region);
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

// Marked and unmarked take turns, so that both see the same frequency.
void count_chain(const Effort& effort) {
    results.chain_length = effort.chain_rounds * kChainRound;
    for (uint64_t call = 0; call <= effort.work_calls; ++call) {
        uint64_t ticks = 0;
        const auto timed_chain = [&] {
            const uint64_t before = now();
            add_in_chain(effort.chain_rounds);
            ticks = now() - before;
        };
        timed_chain();
        keep(results.chain_unmarked, call, ticks);
        marked("chain", timed_chain);
        keep(results.chain_marked, call, ticks);
        keep_last("chain", call, results.chain);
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
    const Instant stop = instant();
    results.nanoseconds_per_tick = static_cast<double>(stop.nanoseconds - start.nanoseconds) /
                                   static_cast<double>(stop.ticks - start.ticks);
}

}  // namespace
}  // namespace perfregion::probe

int main(int argc, char** argv) {
    using namespace perfregion::probe;
    const std::span arguments(argv, argc);
    if (arguments.size() < 4 || arguments.size() - 3 > kMostEvents || perfregion_library() == nullptr) {
        std::fputs("perfregion-probe needs the library and its arguments: run `perfregion calibrate`\n",
                   stderr);
        return 2;
    }
    events = arguments.subspan(3);
    measure(std::strcmp(arguments[2], "quick") == 0 ? kQuick : kFull);
    std::FILE* file = std::fopen(arguments[1], "wb");
    if (file == nullptr || std::fwrite(&results, sizeof results, 1, file) != 1 || std::fclose(file) != 0)
        fail(arguments[1]);
    return 0;
}
