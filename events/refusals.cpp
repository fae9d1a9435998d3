#include "events/refusals.hpp"

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/recording/run.hpp"
#include "events/event.hpp"
#include "events/trial.hpp"

namespace perfregion {
namespace {

constexpr CounterSpec kUserCycles{PERF_COUNT_HW_CPU_CYCLES, 0, 0, PERF_TYPE_HARDWARE, 0, false, true};

Problem why_denied(const CounterSpec& counter, int error) {
    char buffer[16];
    const std::string_view level = trimmed(read_small_file("/proc/sys/kernel/perf_event_paranoid", buffer));
    const uint64_t highest_allowed = counter.exclude_kernel ? 2 : 1;
    const bool level_refuses = parse_unsigned(level).value_or(0) > highest_allowed;
    const Text<64> fix("sudo sysctl kernel.perf_event_paranoid=", highest_allowed);
    if (error == EACCES && level_refuses) {
        Problem problem(counter.exclude_kernel ? "counting" : "counting in kernel mode",
                        " is not permitted while kernel.perf_event_paranoid is ", level);
        if (sys::call(SYS_geteuid) != 0) return problem.append("; run as root, or: ", fix);
        // The levels that Debian and Ubuntu add do not yield to CAP_PERFMON.
        const char* capability = parse_unsigned(level) > 2U ? "CAP_SYS_ADMIN" : "CAP_PERFMON";
        return problem.append(", and root lacks ", capability,
                              " here, as in a container; add it, or on the host: ", fix);
    }
    Problem problem("perf_event_open is denied (", error_text(error),
                    "), probably by a container's seccomp profile or a security module; with Docker, add "
                    "--cap-add PERFMON or --security-opt seccomp=unconfined");
    if (parse_unsigned(level) > 2U) problem.append("; and on the host: ", fix);
    return problem;
}

Problem why_unsupported(const CounterSpec& counter, int error) {
    switch (error) {
    case ENOSYS:
        return Problem(
            "this kernel, sandbox or emulator has no perf_event_open; run on a Linux kernel with "
            "CONFIG_PERF_EVENTS");
    case EMFILE:
    case ENFILE: return Problem("no file descriptor is left for its counter; raise the limit with ulimit -n");
    case EBUSY: return Problem("another profiler has the PMU to itself; stop it and run again");
    default: break;
    }
    if (is_software(counter)) {
        return Problem("this kernel does not have the event (", error_text(error), "); choose another");
    }
    if (error_of_opening(kUserCycles) != 0) {
        return Problem(
            "this machine has no hardware counters (no PMU), as is usual in a VM; use bare metal, a virtual "
            "PMU, "
            "or `perfregion run --mode simulate`");
    }
    return Problem("this CPU's PMU does not have the event, or not for one thread (", error_text(error),
                   "); choose another, or use a native name or raw code");
}

}  // namespace

void refuse(layout::EventRecord& record, layout::Availability availability, std::string_view reason) {
    record.availability = availability;
    set_text(record.reason, reason);
}

void refuse_unopened(layout::EventRecord& record, const CounterSpec& counter, int error) {
    if (is_denial(error)) {
        refuse(record, layout::Availability::denied, why_denied(counter, error).view());
    } else {
        refuse(record, layout::Availability::unsupported, why_unsupported(counter, error).view());
    }
}

void refuse_named(layout::EventRecord& record, const Event& event) {
    if (const int error = event.needs_a_pmu ? error_of_opening(kUserCycles) : 0; error != 0) {
        refuse_unopened(record, kUserCycles, error);
    } else {
        refuse(record, layout::Availability::unsupported, event.refusal.view());
    }
}

void refuse_out_of_reach(layout::EventRecord& record) {
    refuse(record, layout::Availability::unsupported,
           "the event belongs to no type of core that this thread may run on; widen its CPU affinity");
}

}  // namespace perfregion
