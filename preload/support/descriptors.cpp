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

rlimit current_limit() {
    rlimit limit{};
    sys::call(SYS_prlimit64, 0, RLIMIT_NOFILE, nullptr, &limit);
    return limit;
}

// Of the numbers that the program may use, we take the top quarter at most.
uint64_t share_of(const rlimit& limit) { return std::min<uint64_t>(limit.rlim_cur, kNumbers) / 4; }

uint64_t numbers_past(const rlimit& limit) {
    return std::min<uint64_t>(limit.rlim_max, kNumbers) - std::min<uint64_t>(limit.rlim_cur, kNumbers);
}

long duplicate_to_unreserved(long fd, uint64_t from) {
    while (true) {
        while (from < kNumbers && reserved[from]) ++from;
        const long copy = sys::call(SYS_fcntl, fd, F_DUPFD_CLOEXEC, from);
        if (copy < 0) return -EMFILE;
        from = static_cast<uint64_t>(copy);
        if (from < kNumbers && !reserved[from]) return copy;
        sys::call(SYS_close, copy);
        if (from >= kNumbers) return -EMFILE;
    }
}

// A descriptor past the soft limit stays valid, so that is raised only for the instant of making one.
long duplicate_past(long fd, const rlimit& limit) {
    const rlimit raised{limit.rlim_cur + numbers_past(limit), limit.rlim_max};
    rlimit before{};
    if (sys::call(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised, &before) != 0) return -EMFILE;
    const long copy = duplicate_to_unreserved(fd, limit.rlim_cur);
    rlimit meanwhile{};
    sys::call(SYS_prlimit64, 0, RLIMIT_NOFILE, &before, &meanwhile);
    const bool program_changed_it = meanwhile.rlim_cur != raised.rlim_cur;
    if (program_changed_it) sys::call(SYS_prlimit64, 0, RLIMIT_NOFILE, &meanwhile, nullptr);
    return copy;
}

long duplicate_out_of_the_way(long fd) {
    const rlimit limit = current_limit();
    if (reserved_count >= share_of(limit) && numbers_past(limit) != 0) return duplicate_past(fd, limit);
    // No higher than needed to leave select() its 1,024: fork copies the whole table.
    const uint64_t first = std::min<uint64_t>(limit.rlim_cur, kNumbers) - share_of(limit);
    return duplicate_to_unreserved(fd, std::min<uint64_t>(first, 1024));
}

}  // namespace

bool have_room_for(unsigned count) {
    const rlimit limit = current_limit();
    return reserved_count + count <= share_of(limit) + numbers_past(limit);
}

bool are_scarce() { return reserved_count > share_of(current_limit()) / 4; }

int keep(long fd) {
    const sys::File original(fd);
    if (!original) return static_cast<int>(fd);
    const long copy = duplicate_out_of_the_way(fd);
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
