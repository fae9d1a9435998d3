#include "cli/run/supervisor.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/run/launch.hpp"
#include "common/base/sys.hpp"
#include "common/recording/run.hpp"

namespace perfregion {
namespace {

sigset_t all_signals() {
    sigset_t all;
    sigfillset(&all);
    return all;
}

bool is_pending(int signal) {
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, signal) == 1;
}

// Returns -1 if none comes in time.
int next_signal(siginfo_t& signal, std::optional<std::chrono::nanoseconds> patience) {
    const sigset_t all = all_signals();
    if (!patience) return sigwaitinfo(&all, &signal);
    const auto seconds = std::chrono::floor<std::chrono::seconds>(*patience);
    const timespec timeout{seconds.count(), (*patience - seconds).count()};
    return sigtimedwait(&all, &signal, &timeout);
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

[[noreturn]] void fail_to_start(int error) {
    throw LaunchError(
        kLauncherFailed,
        fmt::format("cannot start a process: {}; check ulimit -u and ulimit -n", error_text(error)));
}

}  // namespace

Supervisor::Supervisor() {
    const sigset_t all = all_signals();
    sigprocmask(SIG_BLOCK, &all, &inherited_mask_);
    mask_afterwards_ = inherited_mask_;
    // Were it ignored, there would be no status to wait for.
    const struct sigaction by_default {};
    sigaction(SIGCHLD, &by_default, &inherited_child_action_);
}

Supervisor::~Supervisor() {
    witness_.reset();
    for (int signal = 1; child_ > 0 && signal < NSIG; ++signal) {
        if (is_pending(signal)) sigaddset(&mask_afterwards_, signal);
    }
    sigaction(SIGCHLD, &inherited_child_action_, nullptr);
    sigprocmask(SIG_SETMASK, &mask_afterwards_, nullptr);
}

void Supervisor::start(const Program& program, const std::vector<std::string>& arguments,
                       const std::vector<std::string>& environment,
                       const std::function<void(pid_t)>& before_exec) {
    const std::vector<char*> argv = pointers_to(arguments);
    const std::vector<char*> envp = pointers_to(environment);
    // The child waits for our end to be shut, and answers with an errno if it cannot exec.
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) fail_to_start(errno);
    const sys::File our_end(ends[0]);
    const pid_t launcher = getpid();
    const pid_t child = fork();
    if (child == 0) {
        // SIGKILL cannot be passed on, and in a direct run it would have ended the program.
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        char nothing = 0;
        if (getppid() != launcher || read(ends[1], &nothing, 1) != 0) _exit(kLauncherFailed);
        sigaction(SIGCHLD, &inherited_child_action_, nullptr);
        sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
        (program.is_text ? execvpe : execve)(program.path.c_str(), argv.data(), envp.data());
        const int error = errno;
        _exit(write(ends[1], &error, sizeof error) > 0 ? kCannotRun : kLauncherFailed);
    }
    int error = errno;
    close(ends[1]);
    if (child < 0) fail_to_start(error);
    // Second, so that a signal to the group between the two is passed on rather than lost.
    witness_.emplace();
    try {
        before_exec(child);
    } catch (...) {
        // It would take the closing of our end for the word to go on.
        kill(child, SIGKILL);
        waitpid(child, nullptr, 0);
        throw;
    }
    shutdown(our_end.fd(), SHUT_WR);
    if (read(our_end.fd(), &error, sizeof error) == sizeof error) {
        waitpid(child, nullptr, 0);
        fail_to_run(program.path, error);
    }
    child_ = child;
}

void Supervisor::pass_on(const siginfo_t& signal) {
    const bool went_to_group = witness_ && witness_->went_to_group(signal);
    const bool from_program = signal.si_code <= 0 && signal.si_pid == child_;
    const bool from_ourselves = signal.si_code <= 0 && signal.si_pid == getpid();
    if (from_program || from_ourselves || (went_to_group && getpgid(child_) == getpgrp())) return;
    if (signal.si_code == SI_QUEUE) {
        sigqueue(child_, signal.si_signo, signal.si_value);
    } else {
        kill(child_, signal.si_signo);
    }
}

int Supervisor::wait(const std::function<std::optional<std::chrono::nanoseconds>()>& tick) {
    int stopped_by = 0;
    bool asked_to_stop = false;
    for (;;) {
        siginfo_t signal{};
        const int number = next_signal(signal, tick());
        if (number > 0 && (number != SIGCHLD || signal.si_code <= 0)) {
            pass_on(signal);
            const bool stops = number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
            if (stops || number == SIGCONT) asked_to_stop = stops;
            if (!stops) sigaddset(&mask_afterwards_, number);
        }
        for (int status = 0; waitpid(child_, &status, WNOHANG | WUNTRACED | WCONTINUED) > 0;) {
            if (WIFEXITED(status) || WIFSIGNALED(status)) return status;
            stopped_by = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
        }
        // The shell sees only us, so we stop when the program does. But whoever sent SIGSTOP to the
        // program alone will continue it alone.
        if (stopped_by != 0 && (stopped_by != SIGSTOP || asked_to_stop) && !is_pending(SIGCONT)) {
            act_on(stopped_by);
            stopped_by = 0;
            asked_to_stop = false;
        }
    }
}

void act_on(int signal) {
    const struct sigaction by_default {};
    struct sigaction action {};
    sigset_t one;
    sigset_t mask;
    sigemptyset(&one);
    sigaddset(&one, signal);
    sigaction(signal, &by_default, &action);
    kill(getpid(), signal);
    sigprocmask(SIG_UNBLOCK, &one, &mask);
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    sigaction(signal, &action, nullptr);
}

}  // namespace perfregion
