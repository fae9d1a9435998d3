#include <fmt/core.h>

#include <cstdlib>
#include <set>

#include "cli/doctor/finding.hpp"
#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/events/trial.hpp"

namespace perfregion {
namespace {

// Lets tests stand a tree of their own in for /proc and /sys.
std::string under_root(std::string_view path) {
    return std::string(environment_value("PERFREGION_DOCTOR_ROOT")).append(path);
}

std::string system_setting(std::string_view path) {
    char buffer[4096];
    return std::string(trimmed(read_small_file(under_root(path).c_str(), buffer)));
}

int error_of_software_event(bool in_kernel) {
    return error_of_opening({PERF_COUNT_SW_PAGE_FAULTS, 0, 0, PERF_TYPE_SOFTWARE, 0, false, !in_kernel});
}

// The level is judged by what opens, since privileges override it and distributions add levels.
Finding judge_paranoid() {
    const char* subject = "paranoid level";
    const std::string level = system_setting("/proc/sys/kernel/perf_event_paranoid");
    if (level.empty())
        return {subject, Health::note, "unknown: /proc is not mounted, or this kernel has no perf events"};
    if (error_of_software_event(true) == 0)
        return {subject, Health::ok, level + ": you may count user and kernel mode"};
    const uint64_t number = parse_unsigned(level).value_or(0);
    const int error = error_of_software_event(false);
    if (error == 0 && number >= 2) {
        return {subject,
                Health::note,
                level + ": you may count user mode. For :k events and migrations:",
                {"sudo sysctl kernel.perf_event_paranoid=1"}};
    }
    if (error == EACCES && number > 2) {
        return {subject,
                Health::problem,
                level + ": you may count nothing",
                {"sudo sysctl kernel.perf_event_paranoid=2"}};
    }
    return {subject, Health::note, level + ": something other than this level refuses events"};
}

std::string container_kind() {
    if (access(under_root("/run/.containerenv").c_str(), F_OK) == 0) return "Podman";
    if (access(under_root("/.dockerenv").c_str(), F_OK) == 0) return "Docker";
    if (system_setting("/proc/1/cgroup").find("kubepods") != std::string::npos ||
        access(under_root("/run/secrets/kubernetes.io").c_str(), F_OK) == 0) {
        return "Kubernetes";
    }
    return system_setting("/run/systemd/container");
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
            {kind == "Kubernetes"
                 ? "securityContext: {capabilities: {add: [PERFMON]}}    # in the container's spec"
                 : fmt::format("{} run --cap-add PERFMON ...", kind == "Podman" ? "podman" : "docker")}};
}

Finding judge_watchdog() {
    const std::string state = system_setting("/proc/sys/kernel/nmi_watchdog");
    if (state.empty() || state == "0") return {"NMI watchdog", Health::ok, "off"};
    return {"NMI watchdog",
            Health::note,
            "on: it usually holds a counter on every CPU",
            {"sudo sysctl kernel.nmi_watchdog=0"}};
}

Finding judge_governor() {
    const std::string folder = "/sys/devices/system/cpu/cpufreq/";
    std::set<std::string> governors;
    for_each_entry(sys::File(under_root(folder).c_str(), kOpenFolder), [&](const char* policy) {
        governors.insert(system_setting(folder + policy + "/scaling_governor"));
    });
    governors.erase("");
    if (governors.empty()) return {"governor", Health::ok, "none: this kernel does not set the frequency"};
    governors.erase("performance");
    if (governors.empty()) return {"governor", Health::ok, "performance"};
    return {"governor",
            Health::note,
            *governors.begin() + ": the frequency follows the load, so times vary",
            {"echo performance | sudo tee " + folder + "policy*/scaling_governor"}};
}

}  // namespace

std::vector<Finding> examine_system() {
    return {judge_paranoid(), judge_container(), judge_watchdog(), judge_governor()};
}

}  // namespace perfregion
