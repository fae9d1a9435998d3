/* Nests regions n deep, around one of 10 units. */
#include "work.h"

static const char* name_at(long depth) {
    static char name[32];
    snprintf(name, sizeof name, "%ld", depth);
    return name;
}

int main(int argc, char** argv) {
    const long depth = argument(argc, argv, 1);
    for (long i = 1; i < depth; ++i) region_begin(name_at(i));
    measure("deepest", 10);
    for (long i = depth - 1; i > 0; --i) region_end(name_at(i));
    measure("after", 5);
    return 0;
}
