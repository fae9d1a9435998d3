/* Passes NULL as a name. */
#include "work.h"

int main(void) {
    measure(NULL, 1);
    measure("after", 5);
    return 0;
}
