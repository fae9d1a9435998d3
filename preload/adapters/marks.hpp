// The region API as the adapters use it. Each instruction between a begin and the next end's reads is
// counted in the region, so these stay close to what the header does.
#pragma once
#include "preload/bracket/readers.hpp"

namespace perfregion {

// Never a tail call: the rules of nesting compare the stack at a begin and at its end.
[[gnu::always_inline]] inline void mark_begin(const char* name) {
    perfregion_own_abi.begin(name);
    asm volatile("");
}

// Returns false if no such region was open.
[[gnu::always_inline]] inline bool mark_end(const char* name) {
    perfregion_own_abi.end(name, 1);
    Tree& tree = current_thread->tree;
    if (tree.last_stray != name) [[likely]]
        return true;
    tree.last_stray = nullptr;
    return false;
}

}  // namespace perfregion
