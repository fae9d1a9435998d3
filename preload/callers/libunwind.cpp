#include "preload/callers/libunwind.hpp"

#ifdef PERFREGION_HAS_LIBUNWIND

#include "common/arch/hooks/frames.hpp"

namespace perfregion {
namespace {

// Where the cursor read its address from, or null.
uintptr_t* home_of_address(const CursorFunctions& library, unw_cursor_t* cursor) {
    unw_save_loc_t saved{};
    if (library.get_save_loc(cursor, UNW_REG_IP, &saved) == 0 && saved.type == UNW_SLT_MEMORY) {
        // An address that a rule computed is given as its own home.
        return saved.u.addr % sizeof(uintptr_t) == 0 ? reinterpret_cast<uintptr_t*>(saved.u.addr) : nullptr;
    }
    // Old releases do not tell on x86-64, where a call leaves it just below the caller's stack.
    const uintptr_t stack = library.register_of(cursor, UNW_REG_SP);
    return stack != 0 ? reinterpret_cast<uintptr_t*>(stack) - 1 : nullptr;
}

}  // namespace

int CursorFunctions::step_over_stubs(unw_cursor_t* cursor) const {
    const int result = step(cursor);
    const uintptr_t address = result > 0 ? register_of(cursor, UNW_REG_IP) : 0;
    if (site_of_stub(address) == nullptr) return result;
    uintptr_t* home = home_of_address(*this, cursor);
    if (home == nullptr || arch::without_signature(*home) != address) return result;
    // A stub has its caller's registers, so only the address changes. Setting that writes to the stack too.
    const uintptr_t kept = *home;
    set_reg(cursor, UNW_REG_IP,
            arch::stub_has_pushed(address) ? reinterpret_cast<uintptr_t>(perfregion_hook_exit) + 1
                                           : past_stubs(address));
    *home = kept;
    return result;
}

}  // namespace perfregion

#endif
