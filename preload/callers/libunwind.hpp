// libunwind's interface, for our own copy of it and for the program's.
#pragma once
#ifdef PERFREGION_HAS_LIBUNWIND

#define UNW_LOCAL_ONLY
#include <libunwind.h>

#include "preload/sites/sites.hpp"

// The header's names are macros for symbols that name the architecture.
#define PERFREGION_QUOTED(symbol) #symbol
#define PERFREGION_SYMBOL(name) PERFREGION_QUOTED(name)

namespace perfregion {

// The functions of one copy of the library.
struct CursorFunctions {
    decltype(&unw_step) step;
    decltype(&unw_get_reg) get_reg;
    decltype(&unw_set_reg) set_reg;
    decltype(&unw_get_save_loc) get_save_loc;

    uintptr_t register_of(unw_cursor_t* cursor, unw_regnum_t number) const {
        unw_word_t value = 0;
        return get_reg(cursor, number, &value) == 0 ? value : 0;
    }

    // Like unw_step, but a stub's frame becomes its caller's. libunwind cannot step out of a stub itself: it
    // takes a frame's CFA for its stack pointer, which a stub's is not.
    int step_over_stubs(unw_cursor_t* cursor) const;
};

}  // namespace perfregion

#endif
