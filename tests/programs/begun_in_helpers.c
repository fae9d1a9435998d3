/* Begins whose functions are gone: two that end later, and one that never does. */
#include "work.h"

NOINLINE void begin(const char* name) { region_begin(name); }

NOINLINE void parse(void) {
    region_begin("parse");
    begin("transaction");
    region_end("parse");
}

int main(void) {
    begin("phase");
    measure("in phase", 1);
    region_end("phase");

    for (int i = 0; i < 3; ++i) {
        parse();
        measure("execute", 1);
        region_end("transaction");
    }

    begin("abandoned");
    region_begin("later");
    region_end("later");
    return 0;
}
