/* Loads each library given, calls its main, and unloads it unless built with -DKEEP. */
#include <dlfcn.h>

#include "../work.h"

int main(int argc, char** argv) {
    for (int i = 1; i < argc; ++i) {
        void* library = dlopen(argv[i], RTLD_LAZY | RTLD_LOCAL);
        CHECK(library != NULL && dlerror() == NULL);
        int (*its_main)(void) = NULL;
        *(void**)&its_main = dlsym(library, "main");
        CHECK(its_main != NULL && its_main() == 0);
#ifndef KEEP
        CHECK(dlclose(library) == 0);
#endif
    }
    return 0;
}
