/* Tasks of 10 units each, which the team runs at the closing barrier. */
#include <dlfcn.h>

#include "../work.h"

int main(void) {
    static struct work work[12];
    for (int i = 0; i < 12; ++i) work[i] = prepare(10);
    CHECK(dlopen("no such library", RTLD_NOW) == NULL);
#pragma omp parallel num_threads(3)
#pragma omp master
    {
        for (int i = 0; i < 8; ++i) {
#pragma omp task firstprivate(i)
            perform(work[i]);
        }
#pragma omp taskloop num_tasks(4) nogroup
        for (int i = 8; i < 12; ++i) perform(work[i]);
    }
    puts(dlerror() != NULL ? "the error is still there" : "the error is gone");
    return 0;
}
