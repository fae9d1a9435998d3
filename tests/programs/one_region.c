/* One call of one region, of 10 units. */
#include "work.h"

int main(int argc, char** argv) {
    measure(argc > 1 ? argv[1] : "work", 10);
    return 0;
}
