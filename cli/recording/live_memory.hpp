// Reads from a mapping that another process may be writing.
#pragma once

namespace perfregion {

// Reads once, and before every read that follows.
template <class Value>
Value load(const Value& shared) {
    Value copy;
    __atomic_load(&shared, &copy, __ATOMIC_ACQUIRE);
    return copy;
}

}  // namespace perfregion
