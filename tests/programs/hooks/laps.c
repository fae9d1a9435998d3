/* A loop whose body is inlined: 6 calls of next_batch, with 3 units of work after each of the first 5. */
#include "../hooked.h"

OPAQUE long next_batch(long left) { return touch(), left * 10; }

int main(void) {
    struct work work = prepare(15);
    touch();
    for (long left = 5; next_batch(left) != 0; --left) {
        work.end = work.first + 3L * kStride;
        perform(work);
        work.first = work.end;
    }
    puts("done");
    return 0;
}
