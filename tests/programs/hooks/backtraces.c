/* Prints the frames that backtrace() sees inside two hooked calls, with room for all and for three. */
#include <dlfcn.h>
#include <execinfo.h>
#include <string.h>

#include "../hooked.h"

OPAQUE void inner(int room) {
    void* frames[32];
    const int count = backtrace(frames, room);
    for (int i = 0; i < count; ++i) {
        Dl_info object;
        CHECK(dladdr(frames[i], &object) != 0);
        printf("%s+%tx\n", basename(object.dli_fname), (char*)frames[i] - (char*)object.dli_fbase);
    }
}

OPAQUE void outer(int room) { inner(room), touch(); }

int main(void) {
    outer(32);
    outer(3);
    return 0;
}
