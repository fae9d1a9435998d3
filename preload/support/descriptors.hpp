// Our descriptors inside someone else's table. They are moved out of the way, so that the program gets
// the numbers it would get without us; they take a quarter of its limit at most, and then numbers past
// that limit; and each is checked before use, since the program may have closed it and reused the number.
#pragma once
#include <fcntl.h>

#include "common/base/sys.hpp"

namespace perfregion::descriptors {

// We mark a file by naming a signal for it that glibc reserves. It is never sent: O_ASYNC is off.
inline constexpr long kMark = 32;

// A number stays reserved for its holder until release(), so a marked file is the holder's own.
[[gnu::always_inline]] inline bool is_ours(int fd) { return sys::call(SYS_fcntl, fd, F_GETSIG) == kMark; }

// Callers of the rest hold the set-up lock.

// Takes `fd` over and returns its new number, or closes it and returns -errno. Passes a -errno through.
int keep(long fd);
bool have_room_for(unsigned count);
bool are_scarce();
void release(int fd);
// In a forked child, whose copies still refer to its parent's counters.
void release_all();

}  // namespace perfregion::descriptors
