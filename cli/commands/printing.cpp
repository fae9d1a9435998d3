#include "cli/commands/printing.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <system_error>

#include "cli/formats/text.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {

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

Page page_for(int descriptor, bool shows_all) {
    Page page;
    if (shows_all) page.height.reset();
    if (isatty(descriptor) == 0) return page;
    if (winsize size{}; ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col != 0)
        page.width = std::max<size_t>(size.ws_col, kNarrowestPage);
    page.colour = environment_value("NO_COLOR").empty() && environment_value("TERM") != "dumb";
    return page;
}

Output output_to(int descriptor, Page page) {
    return Output(
        [descriptor](std::string_view text) {
            const int error = write_all(descriptor, text);
            if (error != 0)
                throw std::system_error(error, std::generic_category(), "cannot write the report");
        },
        page);
}

}  // namespace perfregion
