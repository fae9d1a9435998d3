// Hooks a function by giving it a new address. Its dynamic symbols are changed, so the loader itself hands
// the thunk to lazy slots, to objects loaded later and to dlsym, by its own rules of scope and version.
// Only what it has bound already is rewritten here. Pointers to the function thus still compare equal.
#pragma once
#include "preload/patching/pages.hpp"

namespace perfregion {

struct Redirection {
    uint64_t symbol_value;  // the resolver, for an IFUNC
    uintptr_t bound_to;     // what the loader has put in the slots
    uintptr_t thunk;
};

// `users` are the objects that may be bound to `definer`. Fails if some memory cannot be written.
bool redirect(const Loaded& definer, std::span<const Loaded> users, const Redirection& redirection);

}  // namespace perfregion
