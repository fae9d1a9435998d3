#include "preload/hooks/backtrace.hpp"

#include <algorithm>

#include "preload/sites/sites.hpp"
#include "preload/support/memory.hpp"

namespace perfregion {

bool stubs_are_in_use() {
    return perfregion_sites[0].hook != nullptr || perfregion_sites[PERFREGION_FUNCTION_STUBS].hook != nullptr;
}

int backtrace_without_stubs(void** frames, int size, Backtrace real) {
    const auto is_ours = [](void* frame) { return is_in_library(reinterpret_cast<uintptr_t>(frame)); };
    for (int room = 512;; room *= 4) {
        const size_t bytes = static_cast<size_t>(room) * sizeof(void*);
        auto** all = static_cast<void**>(map_memory(bytes));
        if (all == nullptr) return real(frames, size);
        const int found = real(all, room);
        void** end = std::remove_if(all, all + found, is_ours);
        // What comes before the caller is this function, and a sanitizer's wrapper if there is one.
        void** begin = std::find(all, end, __builtin_return_address(0));
        const int kept = std::clamp(static_cast<int>(end - begin), 0, std::max(size, 0));
        std::copy_n(begin, kept, frames);
        unmap_memory(static_cast<void*>(all), bytes);
        if (kept >= size || found < room) return kept;
    }
}

}  // namespace perfregion
