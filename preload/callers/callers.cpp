#include "preload/callers/callers.hpp"

#include <algorithm>
#include <iterator>

#include "common/arch/hooks/frames.hpp"
#include "preload/callers/modules.hpp"
#include "preload/callers/unwinder.hpp"
#include "preload/process/process.hpp"
#include "preload/sites/sites.hpp"

namespace perfregion {
namespace {

alignas(16) char callers_stack[size_t{128} << 10];

// The lock's holder runs none of the program's code, and waits for none of its locks. It calls libc, whose
// hooks must not count that. They are muted only while signals wait, or a handler's calls would be lost.
template <class Work>
[[gnu::always_inline]] inline void on_callers_stack(Work work) {
    const Lock::Held held(process->callers_lock);
    const Muted muted(Muting::hooks);
    arch::call_on_stack(
        std::end(callers_stack),
        [](void* callable) {
            const arch::VectorsKept kept;
            const int saved_errno = errno;
            (*static_cast<Work*>(callable))();
            errno = saved_errno;
        },
        &work);
}

uint64_t record_places(Store& store, std::span<const uintptr_t> addresses) {
    // A record may only refer to earlier ones.
    layout::CodeAddress places[kMaxCallers + 1];
    std::ranges::transform(addresses, places, [&](uintptr_t address) { return locate(store, address); });

    const auto stored = store.allocate<layout::CallersRecord>(addresses.size() * sizeof places[0]);
    if (stored.record == nullptr) return 0;
    stored.record->count = static_cast<uint32_t>(addresses.size());
    stored.record->wanted = setup.settings.callers;
    std::copy_n(places, addresses.size(), layout::tail_of<layout::CodeAddress>(stored.record));
    publish(*stored.record, layout::Kind::callers);
    return stored.offset;
}

}  // namespace

Problem prepare_callers() { return load_unwinder(); }

std::span<const uintptr_t> capture_callers(uintptr_t first, std::span<uintptr_t> addresses,
                                           size_t skipped_frames) {
    first = past_stubs(first);
    size_t count = 0;
    // If an adapter made the call, the marker's place is further out.
    if (addresses.size() > 1 || is_in_library(first)) {
        arch::FrameRegisters here;  // NOLINT(cppcoreguidelines-pro-type-member-init): capture() fills it
        here.capture();
        on_callers_stack([&] { count = unwind(here, addresses, skipped_frames); });
    }
    if (is_in_library(first) || (count != 0 && addresses[0] == first)) return addresses.first(count);
    addresses[0] = first;
    return addresses.first(1);
}

uint64_t record_callers(Store& store, std::span<const uintptr_t> addresses) {
    uint64_t offset = 0;
    on_callers_stack([&] { offset = record_places(store, addresses); });
    return offset;
}

}  // namespace perfregion
