/* Jumps out of an open region. */
#include <setjmp.h>

#include "work.h"

int main(void) {
    static jmp_buf back;
    if (setjmp(back) == 0) {
        region_begin("abandoned");
        longjmp(back, 1);
    }
    for (int call = 0; call < 2; ++call) measure("after", 5);
    return 0;
}
