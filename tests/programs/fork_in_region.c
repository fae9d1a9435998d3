/* Forks inside a region, between two lots of 200 units. The child ends that region too. */
#include "children.h"

int main(void) {
    const struct work before = prepare(200), after = prepare(200);
    region_begin("around");
    perform(before);
    const pid_t child = fork();
    if (child == 0) {
        measure("child", 7);
        region_end("around");
        return 0;
    }
    await_success(child);
    perform(after);
    region_end("around");
    return 0;
}
