// One thread's counters, and the general way to sample them: any groups, by rdpmc, read() or ioctl().
#pragma once
#include <cstdint>

#include "preload/counters/clock.hpp"
#include "preload/counters/pages.hpp"
#include "preload/counters/shape.hpp"

namespace perfregion {

class Counters {
public:
    enum class State : uint8_t {
        absent,  // only the time is sampled
        working,
        closed,  // by the program
        shared,  // group 0 lost the hardware for a while, which its pages cannot measure
    };

    struct Opened {
        layout::Setback setback;
        int error;
    };

    // `anchor` is where the pages go, or null for none; `spare` is one sample's memory.
    void prepare(const Shape& shape, const clock::Clock& clock, void* anchor, uint64_t* spare);
    // These hold the set-up lock.
    Opened open(bool use_pages);
    void close();
    // Shares free-running counters, which then are only read().
    void borrow(const Counters& owner);

    // The samples at a bracket's ends. In ioctl mode stop() also turns counting off, and start() on.
    void start(uint64_t* sample);
    void stop(uint64_t* sample);

    // False if the program had them switched off, with prctl, from one sample to the other.
    [[gnu::always_inline]] bool were_on(const uint64_t* from, const uint64_t* to) const {
        uint64_t enabled = has_times_ ? 0 : 1;
        for (uint32_t g = 0; g < shape_->groups; ++g) enabled |= shape_->times(from, to, g).enabled;
        return enabled != 0;
    }

    State state() const { return state_; }
    bool working() const { return state_ == State::working; }
    bool needs_repair() const { return state_ > State::working; }
    bool toggled() const { return toggled_; }
    bool borrowed() const { return borrowed_; }
    bool by_page() const { return by_page_; }
    // Goes over to read() for group 0, or back.
    void set_by_page(bool by_page);
    // Changes whenever the kernel touches the pages.
    uint32_t disturbances() const;
    // How often read() stood in for them.
    uint32_t fallbacks() const { return fallbacks_; }

    // For the tuned reader, which has group 0 alone. `anchor` and `size` are those of the pages: it knows
    // them as constants.
    const PageView& view() const { return view_; }
    // Leaves `view` invalid if the pages cannot be used just now.
    void refresh(PageView& view) const;
    // One try at the whole protocol.
    [[gnu::always_inline]] bool try_pages(const void* anchor, uint32_t size, uint64_t* sample) {
        uint64_t* values = sample + word::kPageValues;
        if (!look_at_pages(anchor, size, waited_, view_) || !indices_hold(anchor, view_)) return false;
        read_counters(view_, size, values);
        if (!locks_sum_to(anchor, size, view_.lock_sum)) return false;
        view_.make_counts(size, values, values);
        return true;
    }
    // read(), which cannot be interrupted.
    void read_in_place_of_pages(uint64_t* sample);

    // Leaves the hardware to one turn of multiplexing, or to all again.
    static constexpr uint32_t kAllTurns = UINT32_MAX;
    static constexpr uint32_t kNothing = UINT32_MAX - 1;  // not even software events
    void count_only(uint32_t turn);

private:
    int open_group(uint32_t group);
    int map_pages();
    void unmap_pages();
    bool verify(uint32_t group);
    void read_verified(uint32_t group, uint64_t* sample);
    void read_without_descriptor(uint32_t group, uint64_t* sample);
    void read_group(uint32_t group, uint64_t* sample);
    void read_page_group(uint64_t* sample);
    void retry_pages(uint64_t* sample);
    void read_groups(const uint8_t* order, uint32_t count, uint64_t* sample);
    void switch_groups(const uint8_t* order, bool on);
    void switch_on(uint64_t* sample);
    void switch_off(uint64_t* sample);

    const Shape* shape_;
    const clock::Clock* clock_;
    void* anchor_;
    uint64_t* at_rest_;  // ioctl mode: the counts while they are off
    State state_;
    bool toggled_;
    bool switched_on_;
    bool borrowed_;
    bool by_page_;
    bool has_times_;  // some group is read with read()
    uint32_t mapped_;
    uint32_t fallbacks_;
    uint64_t waited_;
    PageView view_;
    struct Group {
        uint32_t requests[2];    // to switch it off, and on
        uint64_t simulated;      // the counters' numbers, as the simulator takes them
        int fds[kMaxGroupSize];  // the leader first; 0 for none
    } groups_[layout::kMaxGroups];
};

}  // namespace perfregion
