/* Loops of known length, behind each kind of name and marker. Every region is called cold, then warm. */
#include <string.h>

#include "work.h"

#define LOOP(name, n) (region_begin(name), spin(n), region_end(name))

NOINLINE void end_comes_last(void) { LOOP("last statement", 16); }
NOINLINE void named_at_run_time(const char* name) { LOOP(name, 16); }

NOINLINE void parent_of_literals(void) {
    region_begin("parent");
    spin(100);
    LOOP("first child", 16);
    LOOP("second child", 16);
    LOOP("second child", 16);
    region_end("parent");
}

NOINLINE void parent_of_run_time_names(const char* name) {
    region_begin("run-time parent");
    spin(100);
    LOOP(name, 16);
    LOOP(name, 16);
    region_end("run-time parent");
}

int main(void) {
    char name[32];
    for (int call = 0; call < 12; ++call) {
        region_begin("empty");
        region_end("empty");
        LOOP("16", 16);
        LOOP("100", 100);
        LOOP("1000", 1000);
        region_begin("with operations");
        spin(16);
        region_end_ops("with operations", 16);
        end_comes_last();
        named_at_run_time(strcpy(name, "run-time name"));
        parent_of_literals();
        parent_of_run_time_names(strcpy(name, "run-time child"));
    }
    return 0;
}
