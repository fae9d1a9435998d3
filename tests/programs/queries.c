/* A server: each line of input, "NAME UNITS OPS", is one call of NAME inside "query". It answers each. */
#include <string.h>

#include "work.h"

int main(void) {
    char line[256];
    char name[128];
    while (fgets(line, sizeof line, stdin) != NULL) {
        char* rest = line + strcspn(line, " ");
        snprintf(name, sizeof name, "%.*s", (int)(rest - line), line);
        const size_t units = strtoul(rest, &rest, 10);
        const uint64_t ops = strtoul(rest, NULL, 10);
        const struct work work = prepare(units);
        region_begin("query");
        region_begin(name);
        perform(work);
        region_end_ops(name, ops);
        region_end("query");
        dprintf(STDOUT_FILENO, "done\n");
    }
    return 0;
}
