#include "events/turns.hpp"

#include <bit>
#include <utility>

#include "common/arch/arch.hpp"
#include "events/bundles.hpp"
#include "events/core_types.hpp"
#include "events/groups.hpp"
#include "events/refusals.hpp"

namespace perfregion {
namespace {

using layout::Availability;

// Longer than the kernel takes to rotate groups, at the slowest tick rate.
constexpr uint64_t kRotationNanoseconds = 25'000'000;
constexpr uint32_t kMostSoftwareGroups = layout::kMaxEvents / kMaxGroupSize + 1;

// std::popcount would call into libgcc.
uint32_t count_of(uint32_t bits) {
    uint32_t count = 0;
    for (; bits != 0; bits &= bits - 1) ++count;
    return count;
}

class TurnPlanner {
public:
    TurnPlanner(std::span<const WantedCounter> wanted, CounterPlan& plan) : wanted_(wanted), plan_(plan) {}

    UserRead fit(EventSet events) {
        const uint32_t software = static_cast<uint32_t>(wanted_.size()) - count_of(events);
        const uint32_t room = layout::kMaxGroups - std::min(software, kMostSoftwareGroups);
        plan_.core_types = cores_.size();
        waiting_ = events;
        settle_turn();
        if (in_turn() != waiting_) make_room();
        for (; waiting_ != 0 && plan_.group_count + cores_.size() <= room; settle_turn()) keep_turn();
        for_each(waiting_, [&](uint32_t event) {
            refuse(plan_.events[event], Availability::never_scheduled,
                   Problem("the events need more than ", room, " groups; ask for fewer in one run").view());
        });
        clear();
        note_groups_of_core_types();
        if (!wants_user_read() || plan_.group_count == 0) return UserRead::switched_off;
        return is_known_readable_ && plan_.group_count == 1 ? UserRead::works : try_user_read();
    }

private:
    template <class Visit>
    static void for_each(EventSet events, Visit visit) {
        for (; events != 0; events &= events - 1) visit(static_cast<uint32_t>(std::countr_zero(events)));
    }

    std::optional<CounterSpec> counter_of(uint32_t event, uint32_t core) const {
        return cores_.counter_on(core, wanted_[event]);
    }

    bool wants_user_read() const { return plan_.mode == Mode::automatic || plan_.mode == Mode::rdpmc; }

    // Puts as many of the waiting events on trial as run together.
    void settle_turn() {
        fill_turn(false);
        if (waiting_ == 0) return;
        // The usual case takes one trial: counters that can be read are also running.
        is_known_readable_ = wants_user_read() && arch::kConfigUserRead == 0 && is_only_group() &&
                             trials_[0].try_user_read() == UserRead::works;
        if (!is_known_readable_ && !turn_runs(0)) fill_turn(true);
    }

    bool fit_alone(EventSet events) {
        const EventSet others = waiting_ & ~events;
        waiting_ &= events;
        settle_turn();
        const bool do_fit = in_turn() == waiting_;
        waiting_ |= others;
        return do_fit;
    }

    // For events that do not all fit: drops optional ones, and finds those that must share a turn.
    void make_room() {
        EventSet optional = 0;
        for_each(waiting_, [&](uint32_t event) { optional |= wanted_[event].is_optional ? 1U << event : 0; });
        const bool needed_fit = (waiting_ & ~optional & ~in_turn()) == 0;
        const EventSet left_out = needed_fit ? optional & ~in_turn() : optional;
        for_each(left_out, [&](uint32_t event) {
            refuse(plan_.events[event], Availability::never_scheduled,
                   "the default events are cut to fit the few counters that this machine has; add --passes "
                   "to count them all");
        });
        waiting_ &= ~left_out;
        Bundles bundles(plan_, wanted_, waiting_);
        for (EventSet& bundle : bundles.all()) {
            if (!fit_alone(bundle)) bundle = 0;
        }
        bundles_ = bundles;
        settle_turn();
    }

    bool is_only_group() const {
        return plan_.group_count == 0 && cores_.size() == 1 && waiting_ != 0 && members_[0] == waiting_;
    }

    EventSet in_turn() const {
        EventSet events = 0;
        for (const EventSet members : members_) events |= members;
        return events;
    }

    void clear() {
        for (TrialGroup& trial : trials_) trial.clear();
        std::ranges::fill(members_, 0);
    }

    // Takes back an event. All that were added after it must be taken back too.
    void remove(uint32_t event) {
        for (uint32_t core = 0; core < cores_.size(); ++core) {
            if ((members_[core] >> event & 1) != 0) trials_[core].remove_last();
            members_[core] &= ~(1U << event);
        }
    }

    // Adds the event on every core type that has it. If it fails here it goes on waiting, or is refused.
    bool add(uint32_t event) {
        int error = 0;
        for (uint32_t core = 0; core < cores_.size(); ++core) {
            const auto counter = counter_of(event, core);
            if (!counter) continue;
            error = trials_[core].add(*counter);
            if (error == 0) members_[core] |= 1U << event;
            if ((error == EINVAL || error == ENOSPC) && trials_[core].size() != 0)
                return remove(event), false;
        }
        if ((in_turn() >> event & 1) != 0) return true;
        waiting_ &= ~(1U << event);
        if (error != 0) {
            refuse_unopened(plan_.events[event], wanted_[event].counter, error);
        } else {
            refuse_out_of_reach(plan_.events[event]);
        }
        return false;
    }

    // The thread is on one core type, and the others' groups cannot be seen running.
    bool turn_runs(uint64_t nanoseconds) {
        const std::span trials(trials_, cores_.size());
        return hardware_shared_ ||
               std::ranges::any_of(trials, [](const TrialGroup& trial) { return trial.size() == 0; }) ||
               std::ranges::any_of(trials, [&](TrialGroup& trial) { return trial.runs(nanoseconds); });
    }

    // Someone else's groups may only be taking their turn. Then a short trial says nothing.
    bool gets_a_turn_later() {
        if (!std::exchange(waited_, true)) hardware_shared_ = turn_runs(kRotationNanoseconds);
        return hardware_shared_;
    }

    void add_if_it_runs(uint32_t event) {
        if (!add(event) || turn_runs(0)) return;
        const bool alone = in_turn() == 1U << event;
        if (alone && gets_a_turn_later()) return;
        remove(event);
        if (!alone) return;
        waiting_ &= ~(1U << event);
        refuse(plan_.events[event], Availability::never_scheduled,
               "it never gets a hardware counter: another profiler or the NMI watchdog holds them; stop the "
               "profiler, or: sudo sysctl kernel.nmi_watchdog=0");
    }

    void fill_turn(bool run_after_each) {
        clear();
        for (EventSet untried = waiting_; untried != 0;) {
            const EventSet bundle = bundles_.around(std::countr_zero(untried)) & untried;
            untried &= ~bundle;
            const bool is_first = in_turn() == 0;
            for_each(bundle, [&](uint32_t event) {
                if (run_after_each) {
                    add_if_it_runs(event);
                } else {
                    add(event);
                }
            });
            const bool is_split = (bundle & waiting_ & ~in_turn()) != 0;
            if (is_split && !is_first) for_each(bundle, [&](uint32_t event) { remove(event); });
        }
    }

    void keep_turn() {
        if (in_turn() == 0) return;
        for (uint32_t core = 0; core < cores_.size(); ++core) {
            if (members_[core] != 0) keep_group(core);
        }
        for_each(in_turn(), [&](uint32_t event) {
            layout::EventRecord& record = plan_.events[event];
            const bool on_all = count_of(record.groups) == cores_.size();
            record.misses_a_core_type = !on_all || cores_.is_confined();
        });
        waiting_ &= ~in_turn();
        ++plan_.turns;
    }

    void keep_group(uint32_t core) {
        GroupPlan& group = add_group(plan_, Source::hardware);
        group.turn = plan_.turns;
        group.core_type = core;
        const CpuId id = cores_.id_of(core);
        for_each(members_[core], [&](uint32_t event) {
            if (const auto counter = counter_of(event, core)) add_to_last_group(plan_, event, *counter);
            char(&ids)[sizeof layout::EventRecord::cores] = plan_.events[event].cores;
            set_text(ids, Text<sizeof ids>(std::string_view(ids), ids[0] != 0 ? " " : "", id).view());
        });
    }

    void note_groups_of_core_types() {
        uint32_t groups_on[kMaxCoreTypes]{};
        for (uint32_t g = 0; g < plan_.group_count; ++g) groups_on[plan_.groups[g].core_type] |= 1U << g;
        for (layout::EventRecord& record : std::span(plan_.events, plan_.event_count)) {
            for (const uint32_t groups : groups_on) {
                if (record.misses_a_core_type != 0 && (groups & record.groups) != 0)
                    record.groups_of_its_core_types |= groups;
            }
        }
    }

    UserRead try_user_read() {
        const bool is_hybrid = cores_.size() > 1;
        // A move to another core type between the check and the read would be fatal there.
        if (is_hybrid && !arch::kIdleCountersAreReadable) return UserRead::several_core_types;
        for (GroupPlan& group : std::span(plan_.groups, plan_.group_count)) {
            const UserRead result = try_user_read_of(group);
            // Another core type's group cannot be seen running.
            if (result != UserRead::works && !(is_hybrid && result == UserRead::hardware_shared))
                return result;
        }
        if (is_hybrid) plan_.common_counters = common_counters();
        return UserRead::works;
    }

    // Branches have no fixed counter, so copies of that event fill the general ones.
    uint32_t common_counters() const {
        constexpr CounterSpec kBranches{
            PERF_COUNT_HW_BRANCH_INSTRUCTIONS, 0, 0, PERF_TYPE_HARDWARE, 0, false, true};
        uint32_t fewest = kMaxGroupSize;
        for (uint32_t core = 0; core < cores_.size(); ++core) {
            const CounterSpec filler = cores_.counter_on(core, kBranches, false).value_or(kBranches);
            TrialGroup trial;
            while (trial.size() < fewest && trial.add(filler) == 0) continue;
            fewest = trial.size();
        }
        return fewest;
    }

    // Where the counters must ask for user reads, the group keeps those bits only if they worked.
    static UserRead try_user_read_of(GroupPlan& group) {
        GroupPlan asking = group;
        TrialGroup trial;
        for (CounterSpec& counter : std::span(asking.counters, asking.size)) {
            counter.config1 |= arch::kConfigUserRead | arch::kConfigWideCounter;
            if (trial.add(counter) == 0) continue;
            counter.config1 &= ~arch::kConfigWideCounter;
            if (trial.add(counter) != 0) return UserRead::switched_off;
        }
        const UserRead result = trial.try_user_read();
        if (result == UserRead::works) group = asking;
        return result;
    }

    std::span<const WantedCounter> wanted_;
    CounterPlan& plan_;
    const CoreTypes cores_;
    EventSet waiting_ = 0;
    TrialGroup trials_[kMaxCoreTypes];
    EventSet members_[kMaxCoreTypes]{};
    Bundles bundles_;
    bool is_known_readable_ = false;  // of the last turn that was tried
    bool waited_ = false;
    bool hardware_shared_ = false;
};

}  // namespace

UserRead plan_hardware(std::span<const WantedCounter> wanted, CounterPlan& plan) {
    EventSet events = 0;
    for (uint32_t event = 0; event < wanted.size(); ++event) {
        const bool refused = plan.events[event].availability != Availability::counted;
        if (!refused && !is_software(wanted[event].counter)) events |= 1U << event;
    }
    return events == 0 ? UserRead::switched_off : TurnPlanner(wanted, plan).fit(events);
}

}  // namespace perfregion
