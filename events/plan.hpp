// Which counters a thread opens, found by trying them on this machine.
#pragma once
#include <linux/perf_event.h>

#include <cstdint>

#include "common/base/text.hpp"
#include "common/recording/layout.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {

inline constexpr uint32_t kMaxGroupSize = 16;

struct CounterSpec {
    uint64_t config;
    uint64_t config1;
    uint64_t config2;
    uint32_t type;
    uint32_t column;
    bool exclude_user;
    bool exclude_kernel;
};

// It counts nothing, but has times and a page like any event.
inline constexpr CounterSpec kDummyCounter{PERF_COUNT_SW_DUMMY, 0,     0,   PERF_TYPE_SOFTWARE,
                                           layout::kTimeColumn, false, true};

enum class Source : uint32_t {
    hardware,
    software,
    rusage,     // one counter, context switches, from getrusage: it needs no privilege
    simulator,  // a counter's `config` is its number there
};

inline bool has_descriptors(Source source) {
    return source == Source::hardware || source == Source::software;
}

// How a software event can be known without a system call, while its thread stays on the CPU.
enum class Growth : uint8_t {
    none,         // it counts only at a context switch
    with_time,    // a clock
    with_faults,  // some or all of the page faults
    unknown,
};
Growth growth_of(const CounterSpec& counter);

// Counters that run together, and that one read() returns.
struct GroupPlan {
    Source source;
    // Hardware groups of one turn fit the hardware together: one for each core type. Turns count from
    // 0, and more than one means multiplexing.
    uint32_t turn;
    uint32_t core_type;  // among those that the thread may run on
    uint32_t size;
    CounterSpec counters[kMaxGroupSize];
};

// Hardware groups come first. Columns count from 1 in the order of the groups' counters, so the
// counters of group 0 are columns 1 to its size. A column has at most one counter on each core type.
struct CounterPlan {
    Mode mode;             // never automatic
    bool mode_was_chosen;  // for the user, so it may give way to one that proves cheaper
    bool all_threads;
    uint32_t turns;
    uint32_t core_types;
    uint32_t common_counters;  // the general-purpose ones that all of several core types have
    uint32_t hardware_groups;
    uint32_t columns;  // with time
    uint32_t event_count;
    uint32_t group_count;
    layout::EventRecord events[layout::kMaxEvents];
    GroupPlan groups[layout::kMaxGroups];
    Problem advice;  // how to get rdpmc, where read was chosen only for want of a setting

    bool uses_pages() const { return group_count != 0 && (mode == Mode::rdpmc || mode == Mode::mapped); }
};

// The kind of the manifest's warning that carries CounterPlan::advice.
inline constexpr const char* kAdviceWarning = "slow-reader";

// Fills a zeroed plan and leaves no counter open. After a problem (an unknown event, a mode that cannot
// work here) the plan is still usable: it has the rest of the events, and the mode that does work.
// Calls into libc and may load libpfm, so not for a signal handler.
Problem make_plan(const Settings& settings, CounterPlan& plan);

// What to count, without how to start or read it.
perf_event_attr attributes_of(const CounterSpec& counter);

// Whom a counter counts.
struct CountedThreads {
    int thread = 0;                     // 0: the calling one
    bool with_its_new_threads = false;  // and theirs in turn; never a child process
};

// Opens one counter, close-on-exec, and returns its descriptor or -errno. A leader (`leader` is -1) starts
// disabled and a sibling enabled. A read gives {count, enabled, running, values}.
int open_counter(const CounterSpec& counter, int leader, CountedThreads threads = {});

}  // namespace perfregion
