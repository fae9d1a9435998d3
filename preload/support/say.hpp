// The library's only output: one line, when it cannot do what was asked.
#pragma once
#include <poll.h>

#include "common/base/sys.hpp"
#include "common/base/text.hpp"

namespace perfregion {

inline void say(const Problem& problem) {
    // Writing to a pipe that nobody reads would kill the program.
    pollfd standard_error{2, POLLOUT, 0};
    const timespec no_wait{};
    sys::call(SYS_ppoll, &standard_error, 1, &no_wait, nullptr);
    if (standard_error.revents != POLLOUT) return;
    const Text<sizeof(Problem) + 16> line("perfregion: ", problem, '\n');
    sys::call(SYS_write, 2, line.c_str(), line.view().size());
}

}  // namespace perfregion
