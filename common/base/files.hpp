// Files and folders through bare system calls, so also for a signal handler.
#pragma once
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <span>
#include <string_view>

#include "common/base/sys.hpp"

namespace perfregion {

// For a file that someone else may have put there: it follows no link, and a FIFO does not block it.
inline constexpr int kOpenCautiously = O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
inline constexpr int kOpenFolder = O_RDONLY | O_DIRECTORY;

inline sys::File open_in(int folder, const char* name, int flags, int mode = 0) {
    return sys::File(sys::call(SYS_openat, folder, name, flags | O_CLOEXEC, mode));
}

// As much of the file's start as one read gives. Empty on failure.
inline std::string_view read_start(const sys::File& file, std::span<char> buffer) {
    if (!file) return {};
    const long size = sys::call(SYS_pread64, file.fd(), buffer.data(), buffer.size(), 0);
    return {buffer.data(), size > 0 ? static_cast<size_t>(size) : 0};
}

// What does not fit is left out. Empty on failure.
inline std::string_view read_small_file(const char* path, std::span<char> buffer) {
    return read_start(sys::File(path, O_RDONLY), buffer);
}

// All zeros on failure.
inline struct stat status_of(const sys::File& file) {
    struct stat status {};
    sys::call(SYS_fstat, file.fd(), &status);
    return status;
}

// Past this size a write raises SIGXFSZ. 0 if we may not ask.
inline uint64_t file_size_limit() {
    if (sys::forbidden[SYS_prlimit64]) return 0;
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    sys::call(SYS_prlimit64, 0, RLIMIT_FSIZE, nullptr, &limit);
    return limit.rlim_cur;
}

// Writes at the end of a file. Returns 0 or an errno.
inline int append_all(const sys::File& file, std::string_view bytes) {
    if (!file) return file.error();
    if (status_of(file).st_size + bytes.size() > file_size_limit()) return EFBIG;
    while (!bytes.empty()) {
        const long written = sys::call(SYS_write, file.fd(), bytes.data(), bytes.size());
        if (written == -EINTR) continue;
        if (written <= 0) return written == 0 ? EIO : static_cast<int>(-written);
        bytes.remove_prefix(written);
    }
    return 0;
}

// Calls visit(const char* name) for each entry but . and ..; it may remove that entry.
template <class Visit>
void for_each_entry(const sys::File& folder, Visit visit) {
    struct Entry {
        uint64_t inode;
        uint64_t next;
        uint16_t size;
        uint8_t type;
    };
    alignas(Entry) char buffer[1024] = {};
    sys::call(SYS_lseek, folder.fd(), 0, SEEK_SET);
    for (long size = 0; (size = sys::call(SYS_getdents64, folder.fd(), buffer, sizeof buffer)) > 0;) {
        for (long at = 0; at < size;) {
            const char* name = buffer + at + offsetof(Entry, type) + 1;
            uint16_t entry_size = 0;
            __builtin_memcpy(&entry_size, buffer + at + offsetof(Entry, size), sizeof entry_size);
            at += entry_size;
            if (std::string_view(name) != "." && std::string_view(name) != "..") visit(name);
        }
    }
}

}  // namespace perfregion
