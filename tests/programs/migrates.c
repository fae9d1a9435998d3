/* Moves between the two given CPUs 10 times in a region. */
#include <sched.h>

#include "work.h"

static void move_to(long cpu) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
}

int main(int argc, char** argv) {
    move_to(argument(argc, argv, 1));
    region_begin("moves");
    for (int i = 1; i <= 10; ++i) move_to(argument(argc, argv, 1 + i % 2));
    region_end("moves");
    return 0;
}
