/* Each kind of parallel region. Thread t of the first does 2 (t + 1) units in each of 3 calls. */
#include <omp.h>

#include "../work.h"

enum { kTeam = 3 };

NOINLINE void uneven(void) {
    static struct work work[kTeam];
    for (size_t t = 0; t < kTeam; ++t) work[t] = prepare(2 * (t + 1));
#pragma omp parallel num_threads(kTeam) /* uneven */
    perform(work[omp_get_thread_num()]);
}

int main(void) {
    omp_get_thread_num(); /* binds it */
    for (int call = 0; call < 3; ++call) uneven();

    long sum = 0;
    long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8; /* more than there are registers */
#pragma omp parallel for num_threads(kTeam) reduction(+ : sum)   /* many */
    for (long i = 0; i < 10; ++i) sum += i * (a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h);
    CHECK(sum == 45L * 204);

    int seen[30] = {0};
#pragma omp parallel for num_threads(kTeam) schedule(dynamic, 4) /* dynamic */
    for (int i = 3; i < 30; i += 3) ++seen[i];
    for (int i = 0; i < 30; ++i) CHECK(seen[i] == (i != 0 && i % 3 == 0));

#pragma omp parallel sections num_threads(kTeam) /* sections */
    {
        a = 0;
#pragma omp section
        b = 0;
    }
    CHECK(a + b == 0);

    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2) /* outer */
    {
        region_keep(omp_get_level());
#pragma omp parallel num_threads(2) /* inner */
        CHECK(omp_get_level() == 2);
    }
    return 0;
}
