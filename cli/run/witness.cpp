#include "cli/run/witness.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "common/base/files.hpp"

namespace perfregion {
namespace {

// Or a signal sent by name, to both of us but not to the program, would pass for the group's.
void take_another_name() {
    constexpr const char* kName = "signal-witness";
    prctl(PR_SET_NAME, kName);
    char* arguments = program_invocation_name;
    char command_line[4096];
    const size_t size = read_small_file("/proc/self/cmdline", command_line).size();
    if (size == 0 || std::memcmp(arguments, command_line, size) != 0) return;
    std::memset(arguments, 0, size);
    std::memcpy(arguments, kName, std::min(size - 1, std::strlen(kName)));
}

// The kernel signals a group's youngest member first, so ours is pending by the time we are asked.
[[noreturn]] void answer(int socket) {
    take_another_name();
    for (siginfo_t asked{}; recv(socket, &asked, sizeof asked, 0) == sizeof asked;) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, asked.si_signo);
        siginfo_t own{};
        const timespec no_wait{};
        const char same = static_cast<char>(sigtimedwait(&one, &own, &no_wait) > 0 &&
                                            own.si_code == asked.si_code && own.si_pid == asked.si_pid);
        send(socket, &same, sizeof same, MSG_NOSIGNAL);
    }
    _exit(0);
}

// Without a witness, only the terminal's signals can be told.
bool is_from_terminal(const siginfo_t& signal) {
    const int number = signal.si_signo;
    return signal.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT || number == SIGTSTP ||
                                           number == SIGTTIN || number == SIGTTOU || number == SIGWINCH);
}

}  // namespace

Witness::Witness() {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return;
    pid_ = fork();
    if (pid_ == 0) {
        close(ends[0]);
        answer(ends[1]);
    }
    close(ends[1]);
    socket_ = ends[0];
}

void Witness::dismiss() {
    if (socket_ >= 0) close(socket_);
    if (pid_ > 0) {
        kill(pid_, SIGKILL);
        waitpid(pid_, nullptr, 0);
    }
    pid_ = socket_ = -1;
}

bool Witness::went_to_group(const siginfo_t& signal) {
    constexpr int kPatienceMilliseconds = 2000;  // someone may have stopped it
    pollfd reply{socket_, POLLIN, 0};
    char same = 0;
    if (pid_ > 0 && send(socket_, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
        poll(&reply, 1, kPatienceMilliseconds) > 0 && recv(socket_, &same, sizeof same, 0) > 0) {
        return same != 0;
    }
    dismiss();
    return is_from_terminal(signal);
}

}  // namespace perfregion
