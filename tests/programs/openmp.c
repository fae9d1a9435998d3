/* Nine iterations, shared among three OpenMP threads. */
#include "work.h"

int main(void) {
#pragma omp parallel for num_threads(3) schedule(static)
    for (int i = 0; i < 9; ++i) measure("iteration", 2);
    return 0;
}
