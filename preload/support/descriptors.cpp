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
    const RaisedLimit raised(numbers_past(limit));
    return raised ? duplicate_to_unreserved(fd, limit.rlim_cur) : -EMFILE;
}

long duplicate_out_of_the_way(long fd) {
    // fork copies the whole table, so under a high limit we only leave select() its 1,024.
    constexpr uint64_t kHighLimit = 4096;
    const rlimit limit = current_limit();
    const bool has_share_left = reserved_count < share_of(limit);
    if (numbers_past(limit) != 0 && (limit.rlim_cur <= kHighLimit || !has_share_left)) {
        const long copy = duplicate_past(fd, limit);
        if (copy >= 0 || !has_share_left) return copy;
    }
    const uint64_t first = std::min<uint64_t>(limit.rlim_cur, kNumbers) - share_of(limit);
    return duplicate_to_unreserved(fd, std::min<uint64_t>(first, 1024));
}

}  // namespace

RaisedLimit::RaisedLimit(uint64_t more) {
    const rlimit limit = current_limit();
    const rlimit raised{limit.rlim_cur + std::min(more, limit.rlim_max - limit.rlim_cur), limit.rlim_max};
    if (raised.rlim_cur == limit.rlim_cur) return;
    if (sys::call(SYS_prlimit64, 0, RLIMIT_NOFILE, &raised, &before_) == 0) raised_to_ = raised.rlim_cur;
}

RaisedLimit::~RaisedLimit() {
    if (raised_to_ == 0) return;
    rlimit meanwhile{};
    sys::call(SYS_prlimit64, 0, RLIMIT_NOFILE, &before_, &meanwhile);
    const bool program_changed_it = meanwhile.rlim_cur != raised_to_;
    if (program_changed_it) sys::call(SYS_prlimit64, 0, RLIMIT_NOFILE, &meanwhile, nullptr);
}

void replace(int kept, const sys::File& file) {
    if (!is_ours(kept)) return;
    sys::call(SYS_fcntl, file.fd(), F_SETSIG, kMark);
    const uint64_t limit = current_limit().rlim_cur;
    const RaisedLimit raised(std::max<uint64_t>(kept + 1, limit) - limit);
    if (sys::call(SYS_dup3, file.fd(), kept, O_CLOEXEC) < 0) sys::call(SYS_close, kept);
}

bool have_room_for(unsigned count) {
    if (sys::forbidden[SYS_prlimit64]) return true;  // opening then fails, and tells the true cause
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

void release_all_but(int spared) {
    for (int fd = static_cast<int>(highest); fd > 0 && reserved_count != 0; --fd) {
        if (fd != spared) release(fd);
    }
}

}  // namespace perfregion::descriptors
