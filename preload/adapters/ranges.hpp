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
// Makes the domain's last range the last of all. False if it has none.
bool raise_range(const void* domain);

// Null if the domain has none. It is good until the next push.
[[gnu::always_inline]] inline const Range* pop_range(const void* domain) {
    if (last_range->domain != domain && !raise_range(domain)) [[unlikely]]
        return nullptr;
    return last_range--;
}

}  // namespace perfregion
