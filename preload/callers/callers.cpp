#include "preload/callers/callers.hpp"

namespace perfregion {

std::span<const uintptr_t> capture_callers(uintptr_t first, std::span<uintptr_t> addresses) {
    addresses[0] = first;
    return addresses.first(1);
}

uint64_t record_callers(Store& store, std::span<const uintptr_t>) {
    return store.allocate<layout::Record>().offset;
}

}  // namespace perfregion
