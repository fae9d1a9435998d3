#include "events/plan.hpp"

#include "common/arch/arch.hpp"
#include "common/base/strings.hpp"
#include "events/all_threads.hpp"
#include "events/braces.hpp"
#include "events/event.hpp"
#include "events/groups.hpp"
#include "events/refusals.hpp"
#include "events/sets.hpp"
#include "events/simulated.hpp"
#include "events/turns.hpp"

namespace perfregion {
namespace {

constexpr std::string_view kDefaultEvents = "instructions,cycles,L1-dcache-load-misses,branch-misses";
constexpr std::string_view kSubstitutes = "task-clock,page-faults";

class Planner {
public:
    explicit Planner(CounterPlan& plan) : plan_(plan) {}

    Problem make(const Settings& settings) {
        plan_.mode = settings.mode;
        plan_.mode_was_chosen = settings.mode == Mode::automatic;
        plan_.all_threads = settings.all_threads;
        plan_.core_types = 1;
        plan_.columns = 1;
        names_are_papis_ = settings.events_are_papis;
        const bool defaults = settings.events.find_first_not_of(",; \t\r\n") == std::string_view::npos;
        const bool simulated = settings.mode == Mode::simulate;
        const std::string_view default_events = simulated ? simulator::kDefaultEvents : kDefaultEvents;
        const Problem bad_event =
            defaults ? add_members(default_events, layout::kDefaultSet, !settings.takes_passes)
                     : add_events(settings.events);
        if (simulated) return bad_event.empty() ? plan_simulated() : bad_event;
        user_read_ = plan_hardware({wanted_, plan_.event_count}, plan_);
        plan_.hardware_groups = plan_.group_count;
        forget_optional_members_left_out();
        if (defaults && plan_.hardware_groups == 0) substitute_defaults();
        plan_software();
        const Problem bad_mode = plan_.all_threads ? plan_for_all_threads(plan_) : settle_mode();
        return bad_event.empty() ? bad_mode : bad_event;
    }

private:
    // Returns the first problem.
    Problem add_events(std::string_view list) {
        Problem first;
        // Looking for the nearest name is slow, so a list of nonsense is not read to its end.
        for (uint32_t bad = 0; !list.empty() && bad < layout::kMaxEvents;) {
            const std::string_view name = take_event_name(list);
            const Problem problem = has_braces(name) ? add_braces(name) : add_named(name);
            if (!problem.empty() && bad++ == 0) first = problem;
        }
        return first;
    }

    Problem add_named(std::string_view name) {
        if (name.empty() || equal_ignoring_case(name, "time")) return {};
        const auto set = expand_set(name);
        return set ? add_set(*set, name) : add_event(name, "", false);
    }

    Problem add_braces(std::string_view text) {
        Braces braces;
        Problem problem = parse_braces(text, braces);
        braces_ = ++braces_seen_;
        while (problem.empty() && !braces.members.empty()) {
            const std::string_view name = take_event_name(braces.members);
            if (name.empty() || equal_ignoring_case(name, "time")) continue;
            problem = add_named(Text<2 * sizeof(EventName)>(name, braces.modifier).view());
        }
        braces_ = 0;
        return problem;
    }

    Problem add_set(const SetMembers& members, std::string_view set) {
        Problem problem = add_members(members.needed.view(), set, false);
        if (problem.empty()) problem = add_members(members.optional.view(), set, true);
        if (!problem.empty() || members.lack.empty()) return problem;
        Event lacking;
        lacking.counter.type = PERF_TYPE_RAW;
        lacking.counter.exclude_kernel = true;
        lacking.nature = layout::Nature::slots;
        lacking.canonical = EventName(set);
        lacking.refusal = members.lack;
        lacking.needs_a_pmu = true;
        return add_parsed(set, set, lacking);
    }

    Problem add_members(std::string_view list, std::string_view set, bool are_optional) {
        while (!list.empty()) {
            if (const Problem problem = add_event(take_event_name(list), set, are_optional); !problem.empty())
                return problem;
        }
        return {};
    }

    Problem add_event(std::string_view name, std::string_view set, bool is_optional) {
        Event event;
        if (const Problem problem = parse_event(name, event); !problem.empty()) {
            if (!names_are_papis_) return problem;
            // PAPI has components that we lack, and goes on without a name that it does not know.
            event = {};
            event.counter.type = PERF_TYPE_RAW;
            event.canonical = EventName(name);
            event.refusal = Problem("in ", variable::kPapiEvents, ": ", problem);
        }
        event.is_optional = is_optional;
        return add_parsed(name, set, event);
    }

    Problem add_parsed(std::string_view name, std::string_view set, const Event& event) {
        for (uint32_t at = 0; at < plan_.event_count; ++at) {
            const CounterSpec& other = wanted_[at].counter;
            if (event.canonical.view() == plan_.events[at].canonical && event.counter.type == other.type &&
                event.counter.config == other.config) {
                if (set.empty()) set_text(plan_.events[at].set, "");
                if (!event.is_optional) wanted_[at].is_optional = false;
                if (wanted_[at].braces == 0) wanted_[at].braces = braces_;
                return {};
            }
        }
        if (!event.label.empty()) name = event.label.view();
        if (std::ranges::any_of(records(), [&](const auto& other) { return name == other.name; })) {
            return Problem("two events are named ", in_quotes(name), "; give one another name=");
        }
        if (plan_.event_count == layout::kMaxEvents) {
            return Problem("more than ", layout::kMaxEvents, " events, from ", in_quotes(name),
                           " on; count the rest in another run");
        }
        wanted_[plan_.event_count] = static_cast<const WantedCounter&>(event);
        wanted_[plan_.event_count].braces = braces_;
        layout::EventRecord& record = plan_.events[plan_.event_count++];
        record = {};
        record.size = (sizeof record + layout::kAlignment - 1) / layout::kAlignment * layout::kAlignment;
        record.kind = layout::Kind::event;
        record.nature = event.nature;
        record.column = layout::kNoColumn;
        set_text(record.name, name);
        set_text(record.set, set);
        set_text(record.canonical, event.canonical.view());
        if (!event.refusal.empty()) refuse_named(record, event);
        return {};
    }

    // Nobody misses them. Defaults stay, to say why they have no counts.
    void forget_optional_members_left_out() {
        uint32_t kept = 0;
        for (uint32_t event = 0; event < plan_.event_count; ++event) {
            const layout::EventRecord& record = plan_.events[event];
            const bool is_left_out =
                wanted_[event].is_optional && record.availability == layout::Availability::never_scheduled;
            if (is_left_out && std::string_view(record.set) != layout::kDefaultSet) continue;
            wanted_[kept] = wanted_[event];
            plan_.events[kept++] = record;
        }
        plan_.event_count = kept;
    }

    // Where not even software events open, the defaults stay, with the reason.
    void substitute_defaults() {
        if (error_of_opening({PERF_COUNT_SW_TASK_CLOCK, 0, 0, PERF_TYPE_SOFTWARE, 0, false, true}) != 0)
            return;
        const Problem reason(plan_.events[0].reason);
        for (layout::EventRecord& record : records()) record = {};
        plan_.event_count = 0;
        add_members(kSubstitutes, layout::kDefaultSet, false);
        for (layout::EventRecord& record : records()) {
            record.substitute = 1;
            set_text(record.reason, reason.view());
        }
    }

    Problem plan_simulated() {
        for (uint32_t event = 0; event < plan_.event_count; ++event) {
            layout::EventRecord& record = plan_.events[event];
            if (const auto number = simulator::counter_for(record.canonical)) {
                record.availability = layout::Availability::counted;  // even if this CPU lacks it
                set_text(record.reason, "");
                if ((plan_.columns - 1) % kMaxGroupSize == 0) add_group(plan_, Source::simulator);
                add_to_last_group(plan_, event, {*number, 0, 0, 0, 0, false, true});
            } else {
                record.availability = layout::Availability::unsupported;
                set_text(record.reason, simulator::why_not(record, wanted_[event].counter));
            }
        }
        if (plan_.group_count != 0) return {};
        return Problem("mode simulate has nothing to count: ",
                       plan_.event_count == 0 ? Problem(simulator::kNoTime) : first_reason());
    }

    void plan_software() {
        std::optional<uint32_t> from_rusage;
        uint32_t opened = 0;
        for (uint32_t event = 0; event < plan_.event_count; ++event) {
            const CounterSpec& counter = wanted_[event].counter;
            if (!is_software(counter)) continue;
            const int error = error_of_opening(counter);
            if (error == 0) {
                if (opened++ % kMaxGroupSize == 0) add_group(plan_, Source::software);
                add_to_last_group(plan_, event, counter);
            } else if (falls_back_to_rusage(counter, error)) {
                from_rusage = event;
            } else {
                refuse_unopened(plan_.events[event], counter, error);
            }
        }
        if (!from_rusage) return;
        if (plan_.group_count == 0) add_timer();
        add_group(plan_, Source::rusage);
        add_to_last_group(plan_, *from_rusage, wanted_[*from_rusage].counter);
    }

    // Mapped pages need some event's time on the CPU. This one counts nothing, so it can share a column.
    void add_timer() {
        if (plan_.mode != Mode::automatic && plan_.mode != Mode::mapped) return;
        if (error_of_opening(kDummyCounter) != 0) return;
        GroupPlan& group = add_group(plan_, Source::software);
        group.counters[group.size++] = kDummyCounter;
    }

    Problem settle_mode() {
        const Mode asked = plan_.mode;
        const Mode best = cheapest_mode();
        if (asked == Mode::automatic) plan_.mode = best;
        if (asked == Mode::automatic && plan_.hardware_groups != 0 && user_read_ == UserRead::switched_off)
            plan_.advice.append("the markers use read(), which costs more than rdpmc: ", why_no_user_read());
        if (asked == Mode::automatic || plan_.event_count == 0) return {};
        const bool by_system_calls = asked == Mode::read || asked == Mode::ioctl;
        if (by_system_calls ? plan_.group_count != 0 : asked == best) return {};
        plan_.mode = Mode::read;
        if (by_system_calls)
            return Problem("mode ", name_of(asked), " has no counter to read: ", first_reason());
        return Problem("mode ", name_of(asked),
                       " cannot work: ", asked == Mode::rdpmc ? why_no_user_read() : why_not_mapped());
    }

    Mode cheapest_mode() {
        if (plan_.hardware_groups != 0) return user_read_ == UserRead::works ? Mode::rdpmc : Mode::read;
        const bool has_counters = plan_.group_count != 0 && plan_.groups[0].source == Source::software;
        return has_counters && event_without_a_page() == nullptr ? Mode::mapped : Mode::read;
    }

    const layout::EventRecord* event_without_a_page() {
        for (uint32_t event = 0; event < plan_.event_count; ++event) {
            const bool is_counted = plan_.events[event].column != layout::kNoColumn;
            if (is_counted && growth_of(wanted_[event].counter) == Growth::unknown)
                return &plan_.events[event];
        }
        return nullptr;
    }

    Problem why_not_mapped() {
        if (const layout::EventRecord* event = event_without_a_page()) {
            return Problem("it reads clocks, page faults and context switches, and not ",
                           in_quotes(event->name), "; use mode auto");
        }
        const Problem reason = first_reason();
        return reason.empty() ? Problem("perf_event_open is denied; use mode auto") : reason;
    }

    Problem first_reason() {
        for (const layout::EventRecord& record : records()) {
            if (record.substitute != 0) return Problem(record.reason);
            if (record.column == layout::kNoColumn)
                return Problem(in_quotes(record.name), ": ", record.reason);
        }
        return {};
    }

    Problem why_no_user_read() {
        if (plan_.hardware_groups == 0) {
            const Problem reason = first_reason();
            return reason.empty()
                       ? Problem("it reads hardware events, and none is asked for; add one, or use mode read")
                       : reason;
        }
        switch (user_read_) {
        case UserRead::several_core_types:
            return Problem(
                "this CPU has several types of core; keep the program on one type with taskset, "
                "or use mode read");
        case UserRead::cannot_map:
            return Problem(
                "the counters' pages cannot be mapped, probably for the mlock limit; raise ulimit -l or "
                "kernel.perf_event_mlock_kb, or use mode read");
        case UserRead::hardware_shared:
            return Problem("another profiler is using the hardware counters; stop it, or use mode read");
        default:
            return Problem("reading counters from user space is switched off; turn it on with: ",
                           arch::kUserReadFix);
        }
    }

    std::span<layout::EventRecord> records() { return {plan_.events, plan_.event_count}; }

    CounterPlan& plan_;
    uint32_t braces_ = 0;  // those that are being read
    uint32_t braces_seen_ = 0;
    bool names_are_papis_ = false;
    WantedCounter wanted_[layout::kMaxEvents]{};
    UserRead user_read_ = UserRead::switched_off;
};

}  // namespace

Growth growth_of(const CounterSpec& counter) {
    if (counter.type != PERF_TYPE_SOFTWARE) return Growth::unknown;
    switch (counter.config) {
    case PERF_COUNT_SW_TASK_CLOCK:
    case PERF_COUNT_SW_CPU_CLOCK: return Growth::with_time;
    case PERF_COUNT_SW_PAGE_FAULTS:
    case PERF_COUNT_SW_PAGE_FAULTS_MIN:
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ: return Growth::with_faults;
    case PERF_COUNT_SW_CONTEXT_SWITCHES:
    case PERF_COUNT_SW_CPU_MIGRATIONS:
    case PERF_COUNT_SW_CGROUP_SWITCHES:
    case PERF_COUNT_SW_DUMMY: return Growth::none;
    default: return Growth::unknown;
    }
}

Problem make_plan(const Settings& settings, CounterPlan& plan) { return Planner(plan).make(settings); }

}  // namespace perfregion
