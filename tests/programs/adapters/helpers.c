/* A deferred target task makes libomp start a team of its own. */
#include "../work.h"

int main(void) {
    int done = 0;
#pragma omp target nowait map(done)
    ++done;
#pragma omp taskwait
    CHECK(done == 1);
#pragma omp parallel num_threads(2)
    region_keep(done);
    return 0;
}
