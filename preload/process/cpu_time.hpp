// Divides the process's CPU time between the threads that reached a marker and the others. It takes no lock,
// and its only system call is clock_gettime, so a marker may use it.
#pragma once
#include <atomic>
#include <cstdint>

namespace perfregion {

// Of any thread of this process. 0 if it has gone.
uint64_t cpu_nanoseconds_of_thread(int tid);

// All zeros is a process that has just been forked. All times are in nanoseconds.
class CpuTime {
public:
    // Leaves out all that the process has used so far: the loader, our start-up, any program before an exec.
    void start(int tid, bool is_simulated);

    // These three are about the calling thread. The first two hold the set-up lock.
    void add_marked_thread(int tid);
    void end_marked_thread(int tid);
    void add_own_work(int tid, uint64_t nanoseconds);

    // A thread reached a marker and cannot be added.
    void give_up() { is_unknown_ = true; }

    // These write to the process's file.
    void record_if_due(uint64_t ticks);
    void record_at_end() { record(true); }

private:
    static constexpr uint32_t kMostThreads = 4096;

    std::atomic<int>* entry_of(int tid);
    uint64_t time_of_marked_threads();
    void record(bool is_final);

    std::atomic<uint64_t> left_out_;
    std::atomic<uint64_t> left_out_of_unmarked_;
    std::atomic<uint64_t> of_ended_threads_;  // that were marked
    std::atomic<uint64_t> next_record_;       // in ticks
    std::atomic<bool> is_unknown_;
    std::atomic<uint32_t> entries_;
    std::atomic<int> marked_[kMostThreads];  // their ids; 0 is a free entry
};

}  // namespace perfregion
