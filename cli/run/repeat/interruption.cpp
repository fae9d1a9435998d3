#include "cli/run/repeat/interruption.hpp"

#include <algorithm>
#include <ctime>

namespace perfregion {
namespace {

volatile sig_atomic_t caught_between_runs = 0;

}  // namespace

// An exec resets handlers, so the program still starts with what we inherited.
Interruption::Interruption() {
    sigprocmask(SIG_BLOCK, nullptr, &inherited_mask_);
    struct sigaction note {};
    note.sa_handler = [](int signal) { caught_between_runs = signal; };
    note.sa_flags = SA_RESTART;
    for (size_t i = 0; i < kStopping.size(); ++i) {
        sigaction(kStopping[i], nullptr, &inherited_[i]);
        if (inherited_[i].sa_handler != SIG_IGN) sigaction(kStopping[i], &note, nullptr);
    }
}

Interruption::~Interruption() {
    for (size_t i = 0; i < kStopping.size(); ++i) sigaction(kStopping[i], &inherited_[i], nullptr);
}

bool Interruption::blocked_by_run(int signal) const {
    sigset_t mask;
    sigprocmask(SIG_BLOCK, nullptr, &mask);
    return sigismember(&mask, signal) == 1 && sigismember(&inherited_mask_, signal) == 0;
}

int Interruption::signal() const {
    for (size_t i = 0; i < kStopping.size(); ++i) {
        if (inherited_[i].sa_handler != SIG_IGN && blocked_by_run(kStopping[i])) return kStopping[i];
    }
    return caught_between_runs;
}

void Interruption::restore_mask() const {
    sigset_t stale;  // meant for a program that has ended
    sigemptyset(&stale);
    for (int signal = 1; signal < NSIG; ++signal) {
        if (blocked_by_run(signal) && std::ranges::count(kStopping, signal) == 0) sigaddset(&stale, signal);
    }
    const timespec no_wait{};
    while (sigtimedwait(&stale, nullptr, &no_wait) > 0) continue;
    sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
}

}  // namespace perfregion
