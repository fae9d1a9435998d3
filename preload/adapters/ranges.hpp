// The ranges that a thread has pushed, since a pop names none. Each domain nests by itself.
#pragma once
#include "preload/bracket/thread.hpp"

namespace perfregion {

struct Range {
    const void* domain;
    const char* name;
    int depth;  // within its domain, from 0; negative for no range
};

// It lies on a sentinel, which is in no domain.
PERFREGION_THREAD_LOCAL extern Range* last_range;

// Returns the depth, which is negative if there is no memory.
int push_range(const void* domain, const char* name);
Range pop_lower_range(const void* domain);

[[gnu::always_inline]] inline Range pop_range(const void* domain) {
    if (last_range->domain != domain) [[unlikely]]
        return pop_lower_range(domain);
    return *last_range--;
}

}  // namespace perfregion
