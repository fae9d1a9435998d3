// Starts the program, and stands in for it towards the shell and whoever sends signals.
#pragma once
#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/run/program.hpp"
#include "cli/run/witness.hpp"

namespace perfregion {

class Supervisor {
public:
    // From here on signals wait, and go to the program once it runs.
    Supervisor();
    Supervisor(const Supervisor&) = delete;
    Supervisor& operator=(const Supervisor&) = delete;
    // Signals that came during the run stay blocked: a repeat of one must not cost the report.
    ~Supervisor();

    // Throws a LaunchError if the program did not start. Its process waits while `before_exec` runs.
    void start(const Program& program, const std::vector<std::string>& arguments,
               const std::vector<std::string>& environment, const std::function<void(pid_t)>& before_exec);

    // Returns the wait status. `tick` is called meanwhile, and says how soon it must be called again.
    int wait(const std::function<std::optional<std::chrono::nanoseconds>()>& tick);

private:
    void pass_on(const siginfo_t& signal);

    sigset_t inherited_mask_{};
    sigset_t mask_afterwards_{};
    struct sigaction inherited_child_action_ {};
    pid_t child_ = -1;
    std::optional<Witness> witness_;
};

// Takes the signal's default action, whatever we inherited. Returns if that is not to die.
void act_on(int signal);

}  // namespace perfregion
