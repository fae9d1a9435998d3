// A hooked function returns to a stub that stands for one place that calls it. Sites never change, and a
// call has no state of its own, so nothing is lost or leaked when a call is left by longjmp, resumed on
// another thread or stack, or returns in a forked child as well.
#pragma once
#include <cstdint>

#include "common/arch/hooks/stubs.h"
#include "preload/sites/hook.hpp"

namespace perfregion {

// The stubs and their unwind rules read the first two members.
struct Site {
    uintptr_t return_address;
    uint64_t depth;  // 1, and one more for each hooked call that this one replaced by a tail call
    const Hook* hook;
    uintptr_t stub;
    const Site* next;

    // A call that replaced another by a tail call counts as a little deeper.
    [[gnu::always_inline]] uintptr_t stack_of_call(uintptr_t callers_stack) const {
        return callers_stack - (depth - 1);
    }
};
static_assert(sizeof(Site) == PERFREGION_SITE_SIZE);

inline constexpr uintptr_t kStubs = PERFREGION_FUNCTION_STUBS + PERFREGION_LAP_STUBS;
extern "C" Site perfregion_sites[kStubs];
extern "C" const char perfregion_stubs[];
// Where each stub goes once its function has returned.
extern "C" void perfregion_hook_exit();

// The linker's bounds of this library.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], _end[];

// A stack trace should leave such frames out.
inline bool is_in_library(uintptr_t address) {
    return address >= reinterpret_cast<uintptr_t>(__ehdr_start) &&
           address < reinterpret_cast<uintptr_t>(_end);
}

// kStubs or more, if the address is in none.
inline uintptr_t stub_number(uintptr_t address) {
    return (address - reinterpret_cast<uintptr_t>(perfregion_stubs)) / PERFREGION_STUB_SIZE;
}

// The site whose stub has this address in it, or null.
inline const Site* site_of_stub(uintptr_t address) {
    const uintptr_t index = stub_number(address);
    return index < kStubs ? &perfregion_sites[index] : nullptr;
}

// Where a call really returns to. After tail calls, one stub leads to another.
inline uintptr_t past_stubs(uintptr_t return_address) {
    while (const Site* site = site_of_stub(return_address)) return_address = site->return_address;
    return return_address;
}

// Whether this call comes, by tail calls alone, from a call of the same hook.
bool is_tail_recursion(const Hook& hook, uintptr_t return_address);

// Finds or makes the site. Null if the stubs are used up, or the tail calls too many. Takes no lock.
const Site* site_for(const Hook& hook, uintptr_t return_address);

}  // namespace perfregion
