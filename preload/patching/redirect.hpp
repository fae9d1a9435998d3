// Hooks a function by giving it a new address. Its dynamic symbols are changed, so the loader itself hands
// the thunk to lazy slots, to objects loaded later and to dlsym, by its own rules of scope and version.
// Only what it has bound already is rewritten here. Pointers to the function thus still compare equal.
#pragma once
#include "preload/objects/loaded.hpp"

namespace perfregion {

struct Redirection {
    uint64_t symbol_value;  // the resolver, for an IFUNC
    uintptr_t bound_to;     // what the loader has put in the slots
    uintptr_t thunk;
};

// Takes all of an object's at once, since each pass over the relocations is long. They are in the order of
// `symbol_value`. Fails if some memory cannot be written.
bool redirect(const LoadedObject& definer, std::span<const Redirection> redirections);

}  // namespace perfregion
