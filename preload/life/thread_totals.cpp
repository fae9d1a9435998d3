#include "preload/life/thread_totals.hpp"

#include <sys/prctl.h>

#include <algorithm>

#include "common/base/files.hpp"
#include "preload/bracket/slow_path.hpp"
#include "preload/life/process.hpp"
#include "preload/regions/nesting.hpp"

namespace perfregion {

size_t totals_bytes() {
    return setup.shape.columns * sizeof(uint64_t) + setup.shape.groups * sizeof(layout::GroupTotal);
}

void begin_totals(ThreadLife& thread) {
    thread.counters.stop(thread.first_sample);
    thread.whole_life_counted = thread.counters.working() && !thread.counters.toggled();
}

void LeftOutOfTotals::shift_first_sample(uint64_t sign) {
    uint64_t* sample = thread_.ledger.now;
    thread_.counters.stop(sample);
    for (uint32_t w = 0; w < setup.shape.words; ++w) thread_.first_sample[w] += sign * sample[w];
}

void run_uncounted(void (*work)(void*), void* argument) {
    Thread& thread = *current_thread;
    const Reader* reader = thread.reader;
    if (!thread.alive || (reader != nullptr && !arch::take_flag(thread.gates[reader->gate])))
        return work(argument);
    Counters& counters = thread.counters;
    uint64_t* before = thread.ledger.now;
    uint64_t* after = thread.ledger.spare;
    counters.stop(before);
    counters.count_only(Counters::kNothing);
    work(argument);
    counters.count_only(Counters::kAllTurns);
    if (counters.toggled() && (reader == nullptr || !thread.tree.anything_open())) {
        counters.stop(after);
    } else {
        counters.start(after);
    }
    uint64_t growth[layout::kMaxColumns];
    setup.shape.growth(before, after, growth);
    for (uint32_t c = 0; c < setup.shape.columns; ++c) thread.ledger.spent[c] += growth[c];
    if (reader != nullptr) thread.open_gate();
}

void record_name(ThreadLife& thread) {
    auto& name = thread.record->name;
    if (&thread == current_thread || thread.level != 0) return void(sys::call(SYS_prctl, PR_GET_NAME, name));
    char buffer[sizeof name];
    const std::string_view line =
        read_small_file(Text<64>("/proc/self/task/", thread.tid, "/comm").c_str(), buffer);
    if (!line.empty()) std::fill(std::copy(line.begin(), line.end() - 1, name), std::end(name), '\0');
}

void end_totals(ThreadLife& thread) {
    if (thread.record == nullptr) return;
    record_name(thread);
    const Shape& shape = setup.shape;
    uint64_t sample[Shape::kMaxWords]{};
    bool counted = thread.whole_life_counted;
    if (&thread == current_thread && arch::take_flag(thread.gates[thread.reader->gate])) {
        settle(thread);
        correct_paths(thread.tree);
        if (counted) thread.counters.stop(sample);
        counted = counted && thread.counters.working();
        thread.open_gate();
    } else {
        Counters reader{};
        reader.prepare(shape, setup.clock, nullptr, nullptr);
        reader.borrow(thread.counters);
        reader.stop(sample);
        // The other sources would tell of the calling thread.
        counted = counted && reader.working() &&
                  std::all_of(setup.plan.groups, setup.plan.groups + shape.groups,
                              [](const GroupPlan& group) { return has_descriptors(group.source); });
    }
    if (!counted) sample[word::kTime] = setup.clock.ticks();

    auto* totals = layout::tail_of<uint64_t>(thread.record);
    shape.growth(thread.first_sample, sample, totals);
    for (uint32_t c = 0; c < shape.columns; ++c) {
        const auto own = static_cast<int64_t>(totals[c] - thread.ledger.spent[c]);
        totals[c] = static_cast<uint64_t>(std::max<int64_t>(own, 0));
    }
    auto* times = reinterpret_cast<layout::GroupTotal*>(totals + shape.columns);
    for (uint32_t g = 0; g < shape.groups; ++g) times[g] = shape.times(thread.first_sample, sample, g);
    std::atomic_thread_fence(std::memory_order_release);
    thread.record->totalled_columns = counted ? shape.columns : 1;
}

}  // namespace perfregion
