// Throws out of an open region, inside another that does end.
#include "work.h"

int main() {
    region_begin("outer");
    try {
        region_begin("abandoned");
        throw 0;
    } catch (int) {
        region_end("outer");
    }
    for (int call = 0; call < 2; ++call) measure("after", 5);
}
