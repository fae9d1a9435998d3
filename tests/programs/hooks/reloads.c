/* Loads, calls and unloads libsample.so three times. It is found by this program's own run path. */
#include <dlfcn.h>

#include "../hooked.h"

static long call(void* library, const char* name, long value) {
    long (*function)(long) = (long (*)(long))dlsym(library, name);
    CHECK(function != NULL);
    return function(value);
}

int main(void) {
    for (long round = 0; round < 3; ++round) {
        CHECK(dlopen("libabsent.so", RTLD_NOW) == NULL);
        puts(dlerror());
        void* library = dlopen("libsample.so", round == 0 ? RTLD_LAZY : RTLD_NOW);
        CHECK(library != NULL && dlerror() == NULL);
        printf("%ld\n", call(library, "sample_outer", round));
        printf("%ld\n", call(library, "sample_chosen", round));
        CHECK(dlclose(library) == 0);
        CHECK(dlopen("libsample.so", RTLD_NOW | RTLD_NOLOAD) == NULL);
    }
    return 0;
}
