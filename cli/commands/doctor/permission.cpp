// Who may open counters here, and how to be let.
#include <fmt/format.h>

#include "cli/commands/doctor/finding.hpp"
#include "cli/commands/doctor/machine.hpp"
#include "events/trial.hpp"

namespace perfregion {
namespace {

// Debian and Ubuntu add levels above this one, which refuse everything.
constexpr uint64_t kUserModeLevel = 2;

int error_of_software_event(bool in_kernel) {
    return error_of_opening({PERF_COUNT_SW_PAGE_FAULTS, 0, 0, PERF_TYPE_SOFTWARE, 0, false, !in_kernel});
}

std::string paranoid_level() { return system_setting("/proc/sys/kernel/perf_event_paranoid"); }

bool refuses_everything(const std::string& level) {
    return parse_unsigned(level).value_or(0) > kUserModeLevel;
}

std::string level_fix(uint64_t level) {
    return fmt::format("sudo sysctl kernel.perf_event_paranoid={}", level);
}

std::string container_kind() {
    if (system_has("/run/.containerenv")) return "Podman";
    if (system_has("/.dockerenv")) return "Docker";
    if (system_setting("/proc/1/cgroup").find("kubepods") != std::string::npos ||
        system_has("/run/secrets/kubernetes.io")) {
        return "Kubernetes";
    }
    return system_setting("/run/systemd/container");
}

std::string container_fix(const std::string& kind) {
    if (kind == "Kubernetes")
        return "securityContext: {capabilities: {add: [PERFMON]}}    # in the container's spec";
    return fmt::format("{} run --cap-add PERFMON ...", kind == "Podman" ? "podman" : "docker");
}

Finding denial_by_level(const std::string& level, bool also_by_seccomp) {
    const std::string container = container_kind();
    Finding finding{"PMU", Health::problem,
                    level.empty() ? "counting is not permitted, probably by kernel.perf_event_paranoid"
                                  : "counting is not permitted while kernel.perf_event_paranoid is " + level};
    if (geteuid() == 0) finding.text += ", even for root without CAP_SYS_ADMIN (CAP_PERFMON is not enough)";
    finding.text += fmt::format(
        ". Lower it{}, now and for every boot{}:", geteuid() == 0 || !container.empty() ? " on the host" : "",
        also_by_seccomp ? ", and let the call through the seccomp profile" : "");
    finding.fixes = {
        level_fix(kUserModeLevel),
        fmt::format("echo kernel.perf_event_paranoid={} | sudo tee /etc/sysctl.d/99-perfregion.conf",
                    kUserModeLevel)};
    if (also_by_seccomp) finding.fixes.push_back(container_fix(container));
    return finding;
}

}  // namespace

// The level gives EACCES. A container's seccomp profile gives EPERM, before the kernel looks at the level.
Finding explain_denial(int error) {
    const std::string level = paranoid_level();
    if (refuses_everything(level) || (level.empty() && error == EACCES))
        return denial_by_level(level, error == EPERM);
    if (error == EPERM) {
        return {"PMU",
                Health::problem,
                "perf_event_open is denied, probably by a container's seccomp profile",
                {container_fix(container_kind())}};
    }
    return {"PMU", Health::problem,
            fmt::format("perf_event_open is denied although kernel.perf_event_paranoid is {}, probably by a "
                        "security module such as SELinux or by a seccomp profile; allow it in that policy",
                        level)};
}

// The level is judged by what opens, since privileges override it and distributions add levels.
Finding judge_paranoid() {
    const char* subject = "paranoid level";
    const std::string level = paranoid_level();
    if (level.empty())
        return {subject, Health::note, "unknown: /proc is not mounted, or this kernel has no perf events"};
    if (error_of_software_event(true) == 0)
        return {subject, Health::ok, level + ": you may count user and kernel mode"};
    const int error = error_of_software_event(false);
    if (error == 0 && parse_unsigned(level).value_or(0) >= kUserModeLevel) {
        return {subject,
                Health::note,
                level + ": you may count user mode. For :k events and migrations:",
                {level_fix(1)}};
    }
    if (error == EACCES && refuses_everything(level))
        return {subject, Health::problem, level + ": you may count nothing", {level_fix(kUserModeLevel)}};
    if (refuses_everything(level)) {
        return {subject,
                Health::note,
                level + ": something else refuses events first, and on Debian and Ubuntu this level does too",
                {level_fix(kUserModeLevel)}};
    }
    return {subject, Health::note, level + ": something other than this level refuses events"};
}

Finding judge_container() {
    const std::string kind = container_kind();
    if (const int error = error_of_software_event(false); error != EPERM && error != ENOSYS) {
        return {"container", Health::ok,
                kind.empty() ? "none found"
                             : kind + ", which lets perf_event_open through; run any sysctl on the host"};
    }
    return {"container",
            Health::problem,
            fmt::format("{} blocks perf_event_open", kind.empty() ? "a sandbox or seccomp profile" : kind),
            {container_fix(kind)}};
}

}  // namespace perfregion
