/* Finishes three calls, opens a region, and dies of the given signal, or by _exit(3) for 0. */
#include <signal.h>
#include <sys/resource.h>

#include "work.h"

int main(int argc, char** argv) {
    const int number = (int)argument(argc, argv, 1);
    const struct rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    for (int call = 0; call < 3; ++call) measure("finished", 2);
    region_begin("open");
    if (number == SIGABRT) abort();
    if (number == SIGSEGV) *(volatile char*)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
    if (number) raise(number);
    _exit(3);
}
