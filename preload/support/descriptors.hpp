// Our descriptors inside someone else's table. They are moved out of the way, so that the program gets
// the numbers it would get without us; they take numbers past its limit where they can, and else a quarter
// of that limit at most; and each is checked before use, since the program may have closed it and reused the
// number.
#pragma once
#include <fcntl.h>
#include <sys/resource.h>

#include "common/base/sys.hpp"

namespace perfregion::descriptors {

// We mark a file by naming a signal for it that glibc reserves. It is never sent: O_ASYNC is off.
inline constexpr long kMark = 32;

// A number stays reserved for its holder until release(), so a marked file is the holder's own.
[[gnu::always_inline]] inline bool is_ours(int fd) { return sys::call(SYS_fcntl, fd, F_GETSIG) == kMark; }

// Makes the number `kept` stand for another file, or else closes it. It stays reserved.
void replace(int kept, const sys::File& file);

// Callers of the rest hold the set-up lock.

// Takes `fd` over and returns its new number, or closes it and returns -errno. Passes a -errno through.
int keep(long fd);
bool have_room_for(unsigned count);
bool are_scarce();
void release(int fd);
// In a forked child, whose copies still refer to its parent's counters.
void release_all_but(int spared);

// While this lives, the soft limit is higher by `more`, or by as much as the hard limit allows.
class RaisedLimit {
public:
    explicit RaisedLimit(uint64_t more);
    RaisedLimit(const RaisedLimit&) = delete;
    RaisedLimit& operator=(const RaisedLimit&) = delete;
    ~RaisedLimit();

    explicit operator bool() const { return raised_to_ != 0; }

private:
    rlimit before_{};
    uint64_t raised_to_ = 0;
};

}  // namespace perfregion::descriptors
