// Notices a request to stop, during a run or between two, even if the program survives it.
#pragma once
#include <array>
#include <csignal>

namespace perfregion {

class Interruption {
public:
    Interruption();
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;
    ~Interruption();

    // After a run: the signal that asked to stop, or 0.
    int signal() const;

    // A run leaves the signals that it met blocked, and the next program must not inherit that.
    void restore_mask() const;

private:
    static constexpr std::array kStopping{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

    bool blocked_by_run(int signal) const;

    std::array<struct sigaction, kStopping.size()> inherited_{};
    sigset_t inherited_mask_{};
};

}  // namespace perfregion
