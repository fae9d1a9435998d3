#include "preload/callers/callers.hpp"

#include "common/arch/hooks/frames.hpp"
#include "preload/callers/loader.hpp"
#include "preload/callers/modules.hpp"
#include "preload/callers/unwinder.hpp"
#include "preload/process/process.hpp"

// The linker's bounds of this library.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], _end[];

namespace perfregion {
namespace {

// Saving the vector registers aligns the stack too, which a hooked call's may not be.
template <class Work>
[[gnu::noinline]] void call_libraries(Work work) {
    const arch::VectorsKept kept;
    const int saved_errno = errno;
    with_loader_held(work);
    errno = saved_errno;
}

bool is_in_library(uintptr_t address) {
    return address >= reinterpret_cast<uintptr_t>(__ehdr_start) &&
           address < reinterpret_cast<uintptr_t>(_end);
}

}  // namespace

Problem prepare_callers() {
    hold_loader_apart_from_forks();
    return load_unwinder();
}

std::span<const uintptr_t> capture_callers(uintptr_t first, std::span<uintptr_t> addresses) {
    if (is_in_library(past_stubs(first))) {  // an adapter made the call: the marker's place is its caller
        size_t count = 0;
        call_libraries([&] { count = unwind_beyond(first, addresses); });
        return addresses.first(count);
    }
    addresses[0] = past_stubs(first);
    size_t count = 1;
    if (addresses.size() > 1)
        call_libraries([&] { count += unwind_beyond(addresses[0], addresses.subspan(1)); });
    return addresses.first(count);
}

uint64_t record_callers(Store& store, std::span<const uintptr_t> addresses) {
    layout::CodeAddress places[kMaxCallers + 1];
    for (size_t i = 0; i < addresses.size(); ++i) places[i] = {0, addresses[i]};
    call_libraries([&] {
        for (size_t i = 0; i < addresses.size(); ++i) places[i] = locate(store, addresses[i]);
    });

    const auto stored = store.allocate<layout::CallersRecord>(addresses.size() * sizeof places[0]);
    if (stored.record == nullptr) return 0;
    stored.record->count = static_cast<uint32_t>(addresses.size());
    stored.record->wanted = setup.settings.callers;
    for (size_t i = 0; i < addresses.size(); ++i)
        layout::tail_of<layout::CodeAddress>(stored.record)[i] = places[i];
    publish(*stored.record, layout::Kind::callers);
    return stored.offset;
}

}  // namespace perfregion
