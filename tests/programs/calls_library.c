/* Calls marked() in the library that it was linked with, and in each that it is given, which it unloads. */
#include <dlfcn.h>

#include "work.h"

#ifdef LINKED
void marked(void);
#endif

int main(int argc, char** argv) {
#ifdef LINKED
    marked();
#endif
    for (int i = 1; i < argc; ++i) {
        void* library = dlopen(argv[i], RTLD_LAZY | RTLD_LOCAL);
        CHECK(library);
        void (*function)(void) = (void (*)(void))dlsym(library, "marked");
        CHECK(function);
        function();
        CHECK(dlclose(library) == 0);
    }
    return 0;
}
