/* Two regions overlap, twice: alpha has 1 + 2 units a call, and beta 2 + 4. */
#include "work.h"

int main(void) {
    for (int call = 0; call < 2; ++call) {
        const struct work first = prepare(1), shared = prepare(2), last = prepare(4);
        region_begin("alpha");
        perform(first);
        region_begin("beta");
        perform(shared);
        region_end("alpha");
        perform(last);
        region_end("beta");
    }
    measure("after", 5);
    return 0;
}
