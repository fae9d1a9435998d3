/* Spreads heat along a rod that is divided among MPI ranks, each with OpenMP threads. Rank 0 has twice as
 * much of the rod as the others, so they wait for it. job.sbatch profiles it under Slurm.
 */
#include <mpi.h>
#include <perfregion.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCellsOfRank = 1000000, kSteps = 100 };

/* Cell 0 and cell `cells + 1` are copies of the neighbours' outermost cells. */
static void exchange(double* rod, int cells, int left, int right) {
    MPI_Sendrecv(&rod[1], 1, MPI_DOUBLE, left, 0, &rod[cells + 1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(&rod[cells], 1, MPI_DOUBLE, right, 0, &rod[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void spread(const double* rod, double* next, int cells) {
#pragma omp parallel for
    for (int i = 1; i <= cells; ++i) next[i] = (rod[i - 1] + 2 * rod[i] + rod[i + 1]) / 4;
}

int main(int argc, char** argv) {
    int provided = 0;
    int rank = 0;
    int ranks = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    const int right = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
    const int cells = rank == 0 ? 2 * kCellsOfRank : kCellsOfRank;

    double* rod = calloc((size_t)cells + 2, sizeof *rod);
    double* next = calloc((size_t)cells + 2, sizeof *next);
    if (!rod || !next) {
        perror("heat");
        MPI_Abort(MPI_COMM_WORLD, 1);
        exit(1);
    }
    for (int i = 1; i <= cells; ++i) rod[i] = 100;

    for (int step = 0; step < kSteps; ++step) {
        region_begin("exchange");
        exchange(rod, cells, left, right);
        region_end("exchange");

        region_begin("spread");
        spread(rod, next, cells);
        region_end("spread");

        double* last = rod;
        rod = next;
        next = last;
    }
    if (rank == 0) printf("the end of the rod is at %.1f degrees\n", rod[1]);
    free(rod);
    free(next);
    MPI_Finalize();
    return 0;
}
