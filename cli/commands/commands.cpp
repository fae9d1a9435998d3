#include "cli/commands/commands.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "cli/commands/load_profile.hpp"
#include "cli/live/collect.hpp"
#include "cli/render/text.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {
namespace {

// Returns 0 or an errno.
int write_all(int descriptor, std::string_view text) {
    while (!text.empty()) {
        const ssize_t written = write(descriptor, text.data(), text.size());
        if (written >= 0) {
            text.remove_prefix(written);
        } else if (errno == EAGAIN) {  // the program may have left a shared pipe or terminal non-blocking
            pollfd writable{descriptor, POLLOUT, 0};
            poll(&writable, 1, -1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

void complain(std::string_view message) {
    write_all(STDERR_FILENO, "perfregion: " + as_printable(message) + "\n");
}

void print_report(const std::filesystem::path& directory, const ReportStyle& style, int descriptor) {
    const Profile profile = load_profile(directory, style.breakdown);
    Output out([descriptor](std::string_view text) {
        const int error = write_all(descriptor, text);
        if (error != 0) throw std::system_error(error, std::generic_category(), "cannot write the report");
    });
    style.format.render(profile, out);
    out.flush();
    if (style.format.holds_warnings) return;
    for (const Warning& warning : profile.warnings) complain("warning: " + warning.message);
}

// Where `run` would have recorded.
std::string default_directory() {
    const std::string_view output = environment_value(variable::kOutput);
    return output.empty() ? kDefaultOutput : std::string(output);
}

}  // namespace

int execute(const Reply& reply) {
    write_all(reply.status == 0 ? STDOUT_FILENO : STDERR_FILENO, reply.text);
    return reply.status;
}

int execute(const RunOptions& options) {
    Finished finished;
    try {
        finished = launch(options.launch);
    } catch (const LaunchError& error) {
        complain(error.what());
        return error.status;
    } catch (const std::exception& error) {
        complain(error.what());
        return kLauncherFailed;
    }
    // Whatever becomes of the report, the status is the program's.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        print_report(finished.recording, options.style, STDERR_FILENO);
    } catch (const std::exception& error) {
        complain(error.what());
    }
    exit_as(finished.wait_status);
}

int execute(const ReportOptions& options) {
    try {
        const std::filesystem::path directory = options.directory.value_or(default_directory());
        collect_live_files(directory);
        print_report(directory, options.style, STDOUT_FILENO);
        return 0;
    } catch (const std::exception& error) {
        complain(error.what());
        return kCommandFailed;
    }
}

int execute(const ListOptions& options) {
    try {
        return write_all(STDOUT_FILENO, list_events(options)) == 0 ? 0 : kCommandFailed;
    } catch (const std::exception& error) {
        complain(error.what());
        return kCommandFailed;
    }
}

int execute(const DoctorOptions& /*options*/) {
    const Diagnosis diagnosis = diagnose();
    if (write_all(STDOUT_FILENO, diagnosis.text) != 0) return kCommandFailed;
    return diagnosis.has_problem ? 1 : 0;
}

int execute(const FunctionsOptions& options) {
    try {
        return list_functions(options);
    } catch (const std::exception& error) {
        complain(error.what());
        return kCommandFailed;
    }
}

}  // namespace perfregion
