/* job N [RANK FATE]: rank r does (r + 1) * N units in "work", and only rank 1 enters "lonely", for 7.
 * Then RANK meets its FATE. With -DWITH_MPI the rank comes from MPI, and otherwise from its variable. */
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "work.h"
#ifdef WITH_MPI
#include <mpi.h>
#endif

static void meet(const char* fate) {
    if (strcmp(fate, "crash") == 0) raise(SIGSEGV);
    if (strcmp(fate, "fail") == 0) exit(3);
    if (strcmp(fate, "fork") == 0) {
        if (fork() == 0) measure("work", 5), exit(0);
        wait(NULL);
    }
    if (strcmp(fate, "die-inside") == 0) region_begin("lonely"), raise(SIGKILL);
    if (strcmp(fate, "wait") == 0) puts("waiting"), fflush(stdout), getchar();
}

int main(int argc, char** argv) {
    int rank = 0;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#else
    const char* variables[] = {"SLURM_PROCID", "PMIX_RANK", "PALS_RANKID",          "JSM_NAMESPACE_RANK",
                               "PMI_ID",       "PMI_RANK",  "OMPI_COMM_WORLD_RANK", "FLUX_TASK_RANK"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; ++i) {
        const char* value = getenv(variables[i]);
        if (value != NULL) rank = atoi(value);
    }
#endif
    measure("work", (rank + 1) * argument(argc, argv, 1));
    if (rank == 1) measure("lonely", 7);
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    if (argc > 3 && argument(argc, argv, 2) == rank) meet(argv[3]);
#ifdef WITH_MPI
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    return 0;
}
