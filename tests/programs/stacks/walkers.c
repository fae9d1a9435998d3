/* Prints the frames that each unwinder sees inside three hooked calls, one of them a tail call. */
#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>
#include <unwind.h>
#ifdef WITH_LIBUNWIND
#include <libunwind.h>
#endif

#include "../hooked.h"

static void print(uintptr_t address) {
    Dl_info object;
    if (dladdr((void*)address, &object) != 0)
        printf("%s+%tx\n", basename(object.dli_fname), (char*)address - (char*)object.dli_fbase);
}

static _Unwind_Reason_Code print_frame(struct _Unwind_Context* context, void* unused) {
    (void)unused;
    print(_Unwind_GetIP(context));
    return _URC_NO_REASON;
}

OPAQUE void inner(void) {
    void* frames[32];
    _Unwind_Backtrace(print_frame, NULL);
    for (int i = 0, count = backtrace(frames, 32); i < count; ++i) print((uintptr_t)frames[i]);
#ifdef WITH_LIBUNWIND
    for (int i = 0, count = unw_backtrace(frames, 32); i < count; ++i) print((uintptr_t)frames[i]);
    unw_context_t context;
    unw_cursor_t cursor;
    unw_getcontext(&context);
    CHECK(unw_init_local(&cursor, &context) == 0);
    for (unw_word_t address = 0; unw_step(&cursor) > 0 && unw_get_reg(&cursor, UNW_REG_IP, &address) == 0;)
        print(address);
#endif
    touch();
}

OPAQUE void middle(void) {
    touch();
    inner();
}

OPAQUE void outer(void) {
    middle();
    touch();
}

int main(void) {
    outer();
    outer();
    return 0;
}
