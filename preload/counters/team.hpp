// For --all-threads: one set of counters that every thread of the process adds to.
//
// Each thread that exists when they are opened is a *founder*, and gets counters of its own. The kernel hands
// those down to the threads that it starts, and read() gives the sum, with the threads that have ended.
#pragma once
#include <atomic>
#include <cstdint>
#include <span>

#include "preload/counters/shape.hpp"

namespace perfregion {

// All zeros is closed. Only read() and generation() may be called without the set-up lock.
class Team {
public:
    // These return 0 or an errno. open() leaves counters that work as they are.
    int open(const Shape& shape);
    // Counts the calling thread alone, and is read with the same instructions as `team`.
    int open_in_place_of(const Team& team, std::span<int> room_for_descriptors);
    void close();

    // Changes when the counters are closed.
    uint32_t generation() const { return generation_.load(); }
    // False if the counters of that generation have gone.
    bool read(const uint8_t* order, uint64_t* snapshot, uint32_t generation) const;
    bool read_some(std::span<const uint8_t> groups, uint64_t* snapshot, uint32_t generation) const;

    // Leaves the hardware to one turn of multiplexing, or to all, or to none. Software events go on.
    void give_hardware_to(uint32_t turn) const;
    // See Counters.
    void restart_software_groups() const;

private:
    void prepare(const Shape& shape);
    int add_founder(CountedThreads founder);
    int add_founders(std::span<const int> threads);
    int open_for_each_thread();
    void switch_group(uint32_t group, bool on) const;
    void start_counting() const;
    bool read_group(uint32_t group, uint64_t* words) const;
    bool works() const;

    const Shape* shape_;
    std::atomic<uint32_t> generation_;
    bool is_open_;
    uint32_t founders_;
    uint32_t stride_;    // from one founder's descriptors to the next one's
    uint64_t sum_mask_;  // 0: the last founder's reading stands for all
    int rusage_subject_;
    uint64_t simulator_request_;
    uint32_t leader_at_[layout::kMaxGroups];  // among a founder's descriptors
    uint32_t descriptor_count_;
    std::span<int> descriptors_;
};

}  // namespace perfregion
