// Reading without a system call.
//
// While a thread stays on its CPU, its groups keep their counters and the ring has room, every event follows
// from the kernel's last answer and from what user space can read: the clock, the ring's head and the
// hardware counters. Those readings are a *raw snapshot*. A View says how to take one, whether it is valid,
// and what it stands for. Once it no longer holds, the kernel is asked, and it is renewed.
#pragma once
#include <cstdint>

#include "preload/counters/counters.hpp"

namespace perfregion {

namespace raw {
inline constexpr uint32_t kTicks = word::kTime;
inline constexpr uint32_t kHead = 1;
inline constexpr uint32_t kCounters = 2;
inline constexpr uint32_t kMaxWords = kCounters + kMaxGroupSize;
}  // namespace raw

class View {
public:
    // In place of a number of counters that is known when compiling. It also takes any clock.
    static constexpr uint32_t kAnySize = UINT32_MAX;

    // How a column grows with one word of the raw snapshot.
    struct Term {
        uint64_t mask;
        uint64_t scale;
        uint32_t word;
    };

    enum class Stopped {
        done,
        stale,        // usual in a long region: the thread has been switched out
        interrupted,  // that was found only after the counters were read
    };

    // Take a raw snapshot at a bracket's ends, with the counters innermost. `Size` is that of the largest
    // hardware group. Nothing that came before a start, or comes after a stop, overlaps them.
    template <uint32_t Size, bool HasRing>
    [[gnu::always_inline]] bool start(uint64_t* snapshot) const {
        Page* pages = group.leader;
        arch::await_stores();
        arch::fence();
        store_ticks<Size>(snapshot);
        if (HasRing && ring_is_full(snapshot) != 0) [[unlikely]]
            return false;
        if (!group.indices_hold(pages)) [[unlikely]]
            return false;
        if (counters<Size>() == 0) {
            arch::fence();
            return true;
        }
        group.read_counters(counters<Size>(), snapshot + raw::kCounters);
        return group.locks_hold(pages, counters<Size>());
    }

    template <uint32_t Size, bool HasRing>
    [[gnu::always_inline]] Stopped stop(uint64_t* snapshot) const {
        Page* pages = group.leader;
        arch::await_loads();
        if (counters<Size>() == 0) {
            arch::fence();
        } else if (group.indices_hold(pages)) [[likely]] {
            group.read_counters(counters<Size>(), snapshot + raw::kCounters);
        } else {
            return Stopped::stale;
        }
        store_ticks<Size>(snapshot);
        arch::await_ticks();
        // One branch for both, so that the way to the kernel is as long for either.
        uint64_t changes = HasRing ? ring_is_full(snapshot) : 0;
        if (counters<Size>() == 0) {
            changes |= pages->lock ^ group.leader_lock;
            return changes == 0 ? Stopped::done : Stopped::stale;
        }
        changes |= group.locks_hold(pages, counters<Size>()) ? 0 : 1;
        if constexpr (HasRing) asm("" : "+r"(changes));
        return changes == 0 ? Stopped::done : Stopped::interrupted;
    }

    // `snapshots` is memory for kSnapshots.
    static constexpr size_t kSnapshots = 3;
    void prepare(Counters& counters, uint64_t* snapshots);
    // For counters that have just been opened.
    void reset();

    // Turns a valid raw snapshot into a snapshot. The two may be the same memory.
    void expand(const uint64_t* raw_snapshot, uint64_t* snapshot);
    // A raw snapshot that any view can expand.
    void blank(uint64_t* raw_snapshot) const { raw_snapshot[raw::kTicks] = base_[word::kTime]; }

    // Ask the kernel for a snapshot, which must then go to adopt().
    void ask_at_stop(uint64_t* snapshot);
    void ask_at_start(uint64_t* snapshot);
    // Makes its times continuous with the snapshots so far. No raw snapshot can be expanded after this.
    void adopt(uint64_t* snapshot);
    // Both, for a view that is not complete: the time and the hardware come from the raw snapshot.
    void expand_with_kernel(const uint64_t* raw_snapshot, uint64_t* snapshot);

    // Whether renew() has nothing to do.
    bool is_current() const;
    // False if the pages cannot serve just now.
    bool renew();
    // Someone has switched the events off or on, which changes no lock. Safe in a signal handler.
    void interrupt();

    // Whether a raw snapshot tells of every event.
    bool is_complete() const { return is_complete_; }
    // Whether the program has all of its events switched off.
    bool is_frozen() const { return is_frozen_; }
    GroupSet running() const { return running_; }
    // A bit for each column that counts.
    uint64_t counted() const { return counted_; }
    uint32_t size() const { return size_; }

    GroupView group;
    Term terms[layout::kMaxColumns];  // time's gives nanoseconds on the CPU
    bool refuses_pages;               // for calibration

private:
    template <uint32_t Size>
    [[gnu::always_inline]] uint32_t counters() const {
        return Size == kAnySize ? size_ : Size;
    }

    template <uint32_t Size>
    [[gnu::always_inline]] void store_ticks(uint64_t* snapshot) const {
        if constexpr (Size == kAnySize) {
            snapshot[raw::kTicks] = counters_->clock().ticks();
        } else {
            arch::store_ticks(snapshot[raw::kTicks]);
        }
    }

    // Stores the head. Gives 0 or 1, with no branch.
    [[gnu::always_inline]] uint64_t ring_is_full(uint64_t* snapshot) const {
        const uint64_t head = *head_;
        snapshot[raw::kHead] = head;
        return (last_head_ - head) >> 63;
    }

    uint64_t nanoseconds_until(uint64_t ticks) const;
    bool changed_since_asked() const;
    void catch_up();
    bool find_running_group(uint32_t& found);
    void set_terms();
    bool look_at_hardware(uint32_t running_group);

    const volatile __u64* head_;
    uint64_t last_head_;  // with which the view still holds
    uint32_t size_;
    GroupSet running_;
    uint64_t counted_;
    Counters* counters_;

    // The snapshot that raw ones add to. Its times are the kernel's, but for the drift between the two
    // clocks. A running hardware counter has its page's offset here.
    uint64_t* base_;
    uint64_t* answer_;  // the same, as the kernel gave it
    uint64_t* scratch_;
    uint64_t base_head_;
    uint64_t asked_head_;
    uint64_t latest_ticks_;  // of any raw snapshot that was expanded
    bool is_complete_;
    bool is_frozen_;
    bool has_new_answer_;
    volatile bool was_interrupted_;
    bool must_ask_again_;
};

}  // namespace perfregion
