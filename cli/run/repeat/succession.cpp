#include "cli/run/repeat/succession.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <cstdio>

namespace perfregion {

std::string Succession::failure_of(Finished& run) const {
    const int status = run.wait_status;
    if (WIFSIGNALED(status)) return fmt::format("was killed by signal {}", WTERMSIG(status));
    if (status != 0) return fmt::format("exited with status {}", WEXITSTATUS(status));
    const int signal = interruption_.signal();
    if (signal == 0) return "";
    run.wait_status = W_EXITCODE(0, signal);
    return "was interrupted";
}

void Succession::prepare_next() const {
    if (input_start_ >= 0) lseek(STDIN_FILENO, input_start_, SEEK_SET);
    interruption_.restore_mask();
}

void warn_of_piped_input(LaunchOptions& options) {
    struct stat input {};
    if (fstat(STDIN_FILENO, &input) != 0 || !(S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode))) return;
    options.notes.emplace_back(
        "warning",
        "stdin standard input is a pipe, which cannot be rewound: later runs get only what the first "
        "left. Redirect it from a file, or from /dev/null if the program reads none");
}

// Progress takes whole lines, since the program writes to the same terminal.
void show_progress(const std::string& title) {
    if (isatty(STDERR_FILENO) != 0) std::fprintf(stderr, "perfregion: %s\n", title.c_str());
}

}  // namespace perfregion
