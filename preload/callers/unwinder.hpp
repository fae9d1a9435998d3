// Walks the stack with libunwind, which is loaded privately and kept from opening any descriptor.
#pragma once
#include <cstdint>
#include <span>

#include "common/base/text.hpp"
#include "preload/sites/sites.hpp"

namespace perfregion {

Problem load_unwinder();

// Where a call really returns to. After tail calls, one stub leads to another.
inline uintptr_t past_stubs(uintptr_t return_address) {
    while (const Site* site = site_of_stub(return_address)) return_address = site->return_address;
    return return_address;
}

// Fills the start of `addresses` from the frames outside the one that `first` is in, and returns how many.
size_t unwind_beyond(uintptr_t first, std::span<uintptr_t> addresses);

}  // namespace perfregion
