// What holds wherever one command runs a program more than once.
#pragma once
#include <unistd.h>

#include "cli/run/launch.hpp"
#include "cli/run/repeat/interruption.hpp"

namespace perfregion {

// Make it before the first run.
class Succession {
public:
    // Why no run may follow this one, as in "exited with status 1"; or empty. An interruption that the
    // program survived becomes the run's status.
    std::string failure_of(Finished& run) const;

    // Gives the next program the signal mask and the standard input that the first had.
    void prepare_next() const;

private:
    off_t input_start_ = lseek(STDIN_FILENO, 0, SEEK_CUR);
    Interruption interruption_;
};

// Adds a `stdin` warning if standard input cannot be rewound.
void warn_of_piped_input(LaunchOptions& options);

// On a terminal only.
void show_progress(const std::string& title);

}  // namespace perfregion
