// The library's only output: one line, when it cannot do what was asked.
#pragma once
#include <poll.h>
#include <sys/stat.h>

#include "common/base/files.hpp"
#include "common/base/text.hpp"

namespace perfregion {

// The file that was standard error when the program started. It may since have reused the number.
struct StandardError {
    uint64_t device;
    uint64_t inode;

    static StandardError now() {
        struct stat status {};
        sys::call(SYS_fstat, 2, &status);
        return {status.st_dev, status.st_ino};
    }
    bool operator==(const StandardError&) const = default;
};
inline StandardError first_standard_error;

inline void say(const Problem& problem) {
    if (StandardError::now() != first_standard_error) return;
    // Writing to a pipe that nobody reads would kill the program.
    pollfd standard_error{2, POLLOUT, 0};
    const timespec no_wait{};
    sys::call(SYS_ppoll, &standard_error, 1, &no_wait, nullptr);
    if (standard_error.revents != POLLOUT) return;
    const Text<sizeof(Problem) + 16> line("perfregion: ", problem, '\n');
    // So would writing past the limit on a file's size.
    struct stat status {};
    sys::call(SYS_fstat, 2, &status);
    if (S_ISREG(status.st_mode) && status.st_size + line.view().size() > file_size_limit()) return;
    sys::call(SYS_write, 2, line.c_str(), line.view().size());
}

}  // namespace perfregion
