/* Calls n regions, each of a name of its own, and then the first again. */
#include "work.h"

int main(int argc, char** argv) {
    const long count = argument(argc, argv, 1);
    char name[32];
    for (long i = 0; i <= count; ++i) {
        snprintf(name, sizeof name, "name %ld", i < count ? i : 0);
        region_begin(name);
        region_end(name);
    }
    return 0;
}
