#include "events/all_threads.hpp"

#include "common/base/sys.hpp"

namespace perfregion {
namespace {

// An older kernel can only hand counters down to child processes too.
bool kernel_follows_threads() {
    return sys::File(open_counter(kDummyCounter, -1, {.with_its_new_threads = true})).error() != EINVAL;
}

const char* why_not_for_all_threads(Mode mode) {
    if (mode == Mode::rdpmc || mode == Mode::mapped) return "reads one thread's counters";
    if (mode == Mode::ioctl) return "would switch off the counters that all threads share";
    return nullptr;
}

}  // namespace

Problem plan_for_all_threads(CounterPlan& plan) {
    const Mode asked = plan.mode;
    plan.mode = Mode::read;
    if (!kernel_follows_threads()) {
        plan.all_threads = false;
        return Problem("--all-threads (", variable::kAllThreads,
                       ") needs Linux 5.13 or later; mark each thread, or use mode simulate");
    }
    const char* obstacle = why_not_for_all_threads(asked);
    if (obstacle == nullptr) return {};
    return Problem("mode ", name_of(asked), " cannot work with --all-threads (", variable::kAllThreads,
                   "): it ", obstacle, "; use mode auto or read");
}

}  // namespace perfregion
