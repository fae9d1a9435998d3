// One thread's counters, and how to read them with system calls. view.hpp has the way without.
#pragma once
#include <cstdint>
#include <span>

#include "preload/counters/clock.hpp"
#include "preload/counters/pages.hpp"
#include "preload/counters/shape.hpp"
#include "preload/counters/team.hpp"

namespace perfregion {

// The thread was switched out so many times, for so long.
struct OffCpu {
    uint64_t switches;
    uint64_t nanoseconds;
};

class Counters {
public:
    enum class State : uint8_t {
        absent,  // only the time is read
        working,
        closed,  // by the program
    };

    struct Opened {
        layout::ThreadProblem problem;
        int error;
    };

    // `spare` is one snapshot's memory.
    void prepare(const Shape& shape, const clock::Clock& clock, uint64_t* spare);
    // These hold the set-up lock.
    Opened open(bool use_pages);
    Opened join(Team& team);  // in place of open(), under --all-threads
    void close();
    // Shares free-running counters, which then are only read().
    void borrow(const Counters& owner);

    // The snapshots at a bracket's ends. In ioctl mode stop() also turns counting off, and start() on.
    void start(uint64_t* snapshot);
    void stop(uint64_t* snapshot);

    // False if the program had them switched off, with prctl, from one snapshot to the other. A View tells
    // that by itself.
    [[gnu::always_inline]] bool were_on(const uint64_t* from, const uint64_t* to) const {
        uint64_t enabled = by_page_ || shape_->timer_groups == 0 ? 1 : 0;
        for (uint32_t g = 0; g < shape_->groups; ++g) enabled |= shape_->times(from, to, g).enabled;
        return enabled != 0;
    }

    // Between two snapshots, less `excused`. An event's time enabled grows only on a CPU.
    [[gnu::always_inline]] OffCpu off_cpu(const uint64_t* from, const uint64_t* to,
                                          OffCpu excused = {}) const {
        if (shape_->timer_groups == 0) return {};
        const auto growth = [&](uint32_t word) { return to[word] - from[word]; };
        const uint64_t ticks_off = toggled_ ? growth(word::kTicksOff) : 0;
        const uint64_t wall = clock_->to_nanoseconds(excess(growth(word::kTime), ticks_off));
        const uint64_t gap = excess(wall, shape_->nanoseconds_on_cpu(from, to) + excused.nanoseconds);
        // With no page to tell of a switch, the gap must be more than the two clocks can drift apart.
        constexpr uint64_t kDrift = 2048;
        const uint64_t switches =
            by_page_ ? excess(growth(word::kSwitches), excused.switches) : (gap > wall / kDrift ? 1 : 0);
        return {switches, gap * (switches != 0 ? 1 : 0)};
    }
    // The same under --all-threads. The reads of the team are taken out of both clocks, with any wait in
    // them.
    [[gnu::always_inline]] OffCpu off_cpu_in_team(const uint64_t* from, const uint64_t* to,
                                                  OffCpu excused = {}) const {
        const uint64_t ticks = shape_->team_reads_growth(from, to, team_reads::kTicksAtTime);
        excused.nanoseconds += clock_->to_nanoseconds(ticks);
        excused.nanoseconds -= shape_->team_reads_growth(from, to, team_reads::kCpuAtOwnPart);
        return off_cpu(from, to, excused);
    }
    // Of all this thread's reads of the team so far.
    uint64_t ticks_in_team_reads() const { return ticks_in_team_reads_; }
    uint64_t cpu_in_team_reads() const { return cpu_in_team_reads_; }
    // False once the program has closed the descriptors, and only the hardware's pages are left.
    bool tell_time_on_cpu() const { return working() && shape_->timer_groups != 0 && !only_pages_left_; }

    const Shape& shape() const { return *shape_; }
    const clock::Clock& clock() const { return *clock_; }
    State state() const { return state_; }
    bool working() const { return state_ == State::working; }
    bool needs_repair() const { return state_ == State::closed; }
    bool toggled() const { return toggled_; }
    bool borrowed() const { return borrowed_; }
    // See CountingAlone.
    bool counts_alone() const { return counts_alone_; }
    // Whether the markers go by a View of the pages.
    bool by_page() const { return by_page_; }
    void set_by_page(bool wanted) { by_page_ = wanted && pages_.are_mapped(); }
    // The first so many groups get their times with every call. Any other ran throughout each fast call.
    uint32_t groups_with_times() const { return by_page_ ? shape_->alternating_groups : shape_->groups; }
    const Pages& pages() const { return pages_; }
    void top_up_ring();
    // A sibling that prctl has switched on after its leader may not count until the next context switch.
    void restart_software_groups();

    // Leaves the hardware to one turn of multiplexing, or to all again. kNoTurn stops software events too.
    void count_only(uint32_t turn);

private:
    friend class CountingAlone;

    int open_group(uint32_t group, const GroupPlan& plan);
    int open_own_part();
    Opened fail_to_open(int error);
    int map_pages();
    bool verify(uint32_t group);
    void read_verified(uint32_t group, uint64_t* snapshot);
    void read_without_descriptor(uint32_t group, uint64_t* snapshot);
    void read_closed_group(uint64_t* snapshot);
    void read_group(uint32_t group, uint64_t* snapshot);
    void read_groups(const uint8_t* order, uint64_t* snapshot);
    void read_own_part(uint64_t* snapshot);
    void read_team(const uint8_t* order, uint32_t before_clocks, uint64_t* snapshot);
    uint64_t read_time_on_cpu();
    void read_team_groups(std::span<const uint8_t> groups, uint64_t* snapshot);
    void start_specially(uint64_t* snapshot);
    void stop_specially(uint64_t* snapshot);
    void switch_groups(const uint8_t* order, bool on);
    void switch_on(uint64_t* snapshot);
    void switch_off(uint64_t* snapshot);

    const Shape* shape_;
    const clock::Clock* clock_;
    uint64_t* at_rest_;  // ioctl mode: the counts while they are off
    uint64_t off_since_;
    uint64_t ticks_off_;
    State state_;
    bool toggled_;
    bool is_special_;  // toggled, or with a team
    bool switched_on_;
    bool borrowed_;
    bool by_page_;
    bool only_pages_left_;
    bool counts_alone_;
    uint32_t team_generation_;
    const Team* team_;  // with one, `groups_` are those of the own part: see shape.hpp
    uint64_t ticks_in_team_reads_;
    uint64_t cpu_in_team_reads_;
    Pages pages_;
    struct Group {
        uint32_t requests[2];    // to switch it off, and on
        uint64_t simulated;      // the counters' numbers, as the simulator takes them
        int fds[kMaxGroupSize];  // the leader first; 0 for none
    } groups_[layout::kMaxGroups];
};

}  // namespace perfregion
