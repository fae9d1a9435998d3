/* A small tree whose order by size, by name and by first call all differ. */
#include "work.h"

int main(void) {
    measure("middle", 20);
    region_begin("query");
    for (int call = 0; call < 3; ++call) measure("scan", 1);
    measure("probe", 40);
    region_end("query");
    measure("build", 5);
    return 0;
}
