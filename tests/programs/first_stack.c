// Prints what a program finds on its first stack, and then uses nearly all of a stack of 8 MiB.
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

static int is_on_known_stack(const void* local) {
    pthread_attr_t attributes;
    void* low = NULL;
    size_t size = 0;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &low, &size);
    return (size_t)((const char*)local - (const char*)low) < size;
}

static int descend(int depth) {
    volatile char frame[64 << 10];
    frame[0] = 1;
    return depth == 1 ? frame[0] : descend(depth - 1) + frame[0];
}

int main(int argc, char** argv, char** envp) {
    // Programs that change their title write over all of these strings.
    int are_adjacent = 1;
    for (int i = 0; i < argc; ++i) {
        printf("argument %s\n", argv[i]);
        are_adjacent &= strchr(argv[i], 0) + 1 == (i + 1 < argc ? argv[i + 1] : envp[0]);
    }
    for (char** entry = envp; *entry != NULL; ++entry) {
        if (strncmp(*entry, "FILLER", 6) == 0) puts(*entry);
    }
    printf("file %s\n", (const char*)getauxval(AT_EXECFN));
    printf("platform %s\n", (const char*)getauxval(AT_PLATFORM));
    printf("adjacent %d, known stack %d\n", are_adjacent, is_on_known_stack(&argc));
    printf("frames %d\n", descend(120));
}
