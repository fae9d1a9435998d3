// The exports that stand in front of the calls that end a process without its exit handlers.
#include "preload/entry/next.hpp"
#include "preload/support/muting.hpp"
#include "preload/threads/threads.hpp"

namespace perfregion {
namespace {

constinit Next<void(int)> next_posix_exit("_exit");
constinit Next<void(int)> next_c_exit("_Exit");

// Now, since dlsym is not safe in a signal handler or after a fork.
[[gnu::constructor]] void find_exiting_calls() {
    const Muted muted;
    next_posix_exit.find();
    next_c_exit.find();
}

}  // namespace

PERFREGION_STAND_IN(void, _exit, int status) {
    on_immediate_exit();
    next_posix_exit.find()(status);
}

PERFREGION_STAND_IN(void, _Exit, int status) {
    on_immediate_exit();
    next_c_exit.find()(status);
}

}  // namespace perfregion
