// What regions/ needs of the rest of the library, without a file, a counter or an unwinder.
#include <cstdlib>

#include "preload/callers/callers.hpp"
#include "preload/counters/counters.hpp"
#include "preload/sites/hook.hpp"
#include "preload/storage/store.hpp"
#include "preload/support/memory.hpp"

namespace perfregion {

Hook hooks[kMaxHooks];
PERFREGION_THREAD_LOCAL Muting thread_muting = Muting::none;

// One store at a time, in memory.
int Store::create_in_directory(const Run& /*run*/, const layout::ProcessHeader& header) {
    static layout::ProcessHeader kept;
    kept = header;
    header_ = &kept;
    return 0;
}

// A record's offset is its address.
Stored<layout::Record> Store::allocate_bytes(size_t size) {
    static Arena arena;
    const auto start = reinterpret_cast<uintptr_t>(arena.allocate(size + layout::kAlignment));
    const uintptr_t address = round_up(start, layout::kAlignment);
    return {reinterpret_cast<layout::Record*>(address), address};
}

void Counters::prepare(const Shape& shape, const clock::Clock& clock, uint64_t* /*spare*/) {
    shape_ = &shape;
    clock_ = &clock;
    state_ = State::working;
}

// No test keeps a series or callers.
bool Store::may_add_to_series(size_t /*bytes*/) {
    std::abort();
}  // NOLINT(readability-convert-member-functions-to-static)
uint64_t record_callers(Store& /*store*/, std::span<const uintptr_t> /*addresses*/) { std::abort(); }
std::span<const uintptr_t> capture_callers(uintptr_t /*first*/, std::span<uintptr_t> /*addresses*/,
                                           size_t /*skipped_frames*/) {
    std::abort();
}

}  // namespace perfregion
