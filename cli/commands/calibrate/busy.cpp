#include "cli/commands/calibrate/busy.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace perfregion::calibrate {
namespace {

[[noreturn]] void stay_busy(pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // The parent may have died before we asked.
    if (getppid() != parent) _exit(0);
    for (;;) asm volatile("");
}

}  // namespace

BusyProcesses::BusyProcesses(size_t count) {
    const pid_t parent = getpid();
    children_.reserve(count);
    while (children_.size() < count) {
        const pid_t child = fork();
        if (child < 0) return;
        if (child == 0) stay_busy(parent);
        children_.push_back(child);
    }
}

BusyProcesses::~BusyProcesses() {
    for (const pid_t child : children_) kill(child, SIGKILL);
    for (const pid_t child : children_) waitpid(child, nullptr, 0);
}

}  // namespace perfregion::calibrate
