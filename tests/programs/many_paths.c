/* 3,019 paths of 72 names, where it is known which names cost most, and who calls them. */
#include "work.h"

enum { kModules = 30, kSteps = 33 };

static void wait_in(const char* name, unsigned milliseconds) {
    region_begin(name);
    if (milliseconds != 0) usleep(1000 * milliseconds);
    region_end(name);
}

/* The path of `alloc` with the most faults is in step 3, yet its paths in step 7 have more in all. */
static void step(int module, int number) {
    char name[32];
    snprintf(name, sizeof name, "step %d", number);
    region_begin(name);
    measure("alloc", module == 4 && number == 3 ? 50 : number == 7 ? 3 : 1);
    wait_in(number % 2 ? "odd" : "even", 0);
    region_end(name);
}

/* In all 400, 320, 240, 160 and 100 ms. The longest single path is not of the first name. */
static void wait_by_name(int module) {
    if (module < 10) wait_in("first", 40);
    if (module < 4) wait_in("second", 80);
    if (module == 20) wait_in("third", 240);
    if (module >= 28) wait_in("fourth", 80);
    if (module == 12) wait_in("fifth", 100);
}

int main(void) {
    for (int module = 0; module < kModules; ++module) {
        char name[32];
        snprintf(name, sizeof name, "module %d", module);
        region_begin(name);
        for (int number = 0; number < kSteps; ++number) step(module, number);
        wait_by_name(module);
        if (module == 9) measure("once", 200);
        region_end(name);
    }
    return 0;
}
