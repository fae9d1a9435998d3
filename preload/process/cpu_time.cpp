#include "preload/process/cpu_time.hpp"

#include <algorithm>

#include "preload/process/process.hpp"

namespace perfregion {
namespace {

// A thread's clock cannot be read once libc and the kernel have ended it, so that part is estimated.
constexpr uint64_t kTimeToEndThread = 100'000;
// Valgrind translates code on the thread that first runs it, and the first thread runs most of the code.
constexpr uint64_t kTimeToTranslateProgram = 1'000'000'000;

// This thread's part of left_out_of_unmarked_.
PERFREGION_THREAD_LOCAL uint64_t left_out_of_thread = 0;
// A late TLS destructor's marker must not add the thread again.
PERFREGION_THREAD_LOCAL bool thread_has_ended = false;

}  // namespace

uint64_t cpu_nanoseconds_of_thread(int tid) {
    constexpr uint32_t kThreadsRunTime = 6;  // the kernel's tag for such a clock, below the inverted id
    return clock::nanoseconds(static_cast<clockid_t>(~static_cast<uint32_t>(tid) << 3 | kThreadsRunTime));
}

void CpuTime::start(int tid, bool is_simulated) {
    const uint64_t translation = is_simulated ? kTimeToTranslateProgram : 0;
    left_out_of_thread = cpu_nanoseconds_of_thread(tid) + translation;
    left_out_ = clock::nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    left_out_of_unmarked_ = left_out_ + translation;
}

std::atomic<int>* CpuTime::entry_of(int tid) {
    std::atomic<int>* const end = marked_ + entries_;
    std::atomic<int>* const entry = std::find(marked_, end, tid);
    return entry != end ? entry : nullptr;
}

void CpuTime::add_marked_thread(int tid) {
    if (thread_has_ended || entry_of(tid) != nullptr) return;
    std::atomic<int>* entry = entry_of(0);
    if (entry == nullptr && entries_ == kMostThreads) return give_up();
    if (entry == nullptr) entry = &marked_[entries_++];
    *entry = tid;
    // In a forked child, the thread's part is still that in the parent.
    left_out_of_unmarked_ -= std::min(left_out_of_thread, left_out_of_unmarked_.load());
}

void CpuTime::end_marked_thread(int tid) {
    std::atomic<int>* const entry = entry_of(tid);
    if (entry == nullptr) return;
    thread_has_ended = true;
    of_ended_threads_ += cpu_nanoseconds_of_thread(tid) + kTimeToEndThread;
    *entry = 0;
}

void CpuTime::add_own_work(int tid, uint64_t nanoseconds) {
    left_out_ += nanoseconds;
    if (entry_of(tid) != nullptr) return;
    left_out_of_thread += nanoseconds;
    left_out_of_unmarked_ += nanoseconds;
}

// A thread that ends meanwhile may count twice, and is never missed.
uint64_t CpuTime::time_of_marked_threads() {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < entries_; ++i) {
        const int tid = marked_[i];
        if (tid == 0) continue;
        const uint64_t nanoseconds = cpu_nanoseconds_of_thread(tid);
        const bool has_gone_unseen = nanoseconds == 0 && marked_[i] == tid;
        if (has_gone_unseen) give_up();
        sum += nanoseconds;
    }
    return sum + of_ended_threads_;
}

void CpuTime::record(bool is_final) {
    layout::ProcessHeader* header = process->store.header();
    if (header == nullptr || setup.gave_up || is_unknown_) return;
    // First, so that what the marked threads do meanwhile is not taken for the others' work.
    const uint64_t whole = clock::nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    if (whole == 0) return;
    const uint64_t marked = time_of_marked_threads();
    if (is_unknown_) return;
    header->cpu_time.nanoseconds = excess(whole, left_out_);
    header->cpu_time.unmarked_nanoseconds = excess(whole, marked + left_out_of_unmarked_);
    if (is_final) header->cpu_time.is_final = 1;
}

void CpuTime::record_if_due(uint64_t ticks) {
    uint64_t due = next_record_;
    if (ticks < due) return;
    constexpr uint64_t kShortest = 1'000'000;
    constexpr uint64_t kLongest = 250'000'000;
    constexpr uint64_t kWaitForEachThread = 200'000;  // so that reading their clocks stays cheap
    const uint64_t age = setup.clock.to_nanoseconds(excess(ticks, setup.start_ticks));
    const uint64_t wait = std::clamp(age / 4, kShortest, kLongest) + entries_ * kWaitForEachThread;
    if (next_record_.compare_exchange_strong(due, ticks + setup.clock.to_ticks(wait))) record(false);
}

}  // namespace perfregion
