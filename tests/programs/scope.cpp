// A scope ends its region on a return and on an exception.
#include "work.h"

NOINLINE void returns(work pages) {
    REGION_SCOPE("returns");
    perform(pages);
}

NOINLINE void throws() {
    REGION_SCOPE("throws");
    throw 0;
}

int main() {
    returns(prepare(10));
    try {
        throws();
    } catch (int) {
        measure("after", 5);
    }
}
