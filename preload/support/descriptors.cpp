#include "preload/support/descriptors.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <bitset>

namespace perfregion::descriptors {
namespace {

constexpr uint64_t kNumbers = 65536;

// Not wiped by fork: the child must know what it inherited.
std::bitset<kNumbers> reserved;
uint64_t reserved_count;
uint64_t highest;

struct Room {
    uint64_t first;
    uint64_t count;
};

// The top quarter, but no higher than needed to leave select() its 1,024: fork copies the whole table.
Room room() {
    rlimit limit{};
    sys::call(SYS_prlimit64, 0, RLIMIT_NOFILE, nullptr, &limit);
    const uint64_t numbers = std::min<uint64_t>(limit.rlim_cur, kNumbers);
    return {std::min<uint64_t>(numbers - numbers / 4, 1024), numbers / 4};
}

long duplicate_to_unreserved(long fd) {
    for (uint64_t from = room().first;;) {
        while (from < kNumbers && reserved[from]) ++from;
        const long copy = sys::call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, from);
        if (copy < 0) return -EMFILE;
        from = static_cast<uint64_t>(copy);
        if (from < kNumbers && !reserved[from]) return copy;
        sys::call(SYS_close, copy);
        if (from >= kNumbers) return -EMFILE;
    }
}

}  // namespace

bool have_room_for(unsigned count) { return reserved_count + count <= room().count; }

bool are_scarce() { return reserved_count > room().count / 4; }

int keep(long fd) {
    const sys::File original(fd);
    if (!original) return static_cast<int>(fd);
    const long copy = duplicate_to_unreserved(fd);
    if (copy < 0) return static_cast<int>(copy);
    sys::call(SYS_fcntl, copy, F_SETSIG, kMark);
    reserved[copy] = true;
    ++reserved_count;
    highest = std::max<uint64_t>(highest, copy);
    return static_cast<int>(copy);
}

void release(int fd) {
    if (fd <= 0 || !reserved[fd]) return;
    if (is_ours(fd)) sys::call(SYS_close, fd);
    reserved[fd] = false;
    --reserved_count;
}

void release_all() {
    for (uint64_t fd = highest; fd > 0 && reserved_count != 0; --fd) release(static_cast<int>(fd));
}

}  // namespace perfregion::descriptors
