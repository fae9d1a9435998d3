/* Runs a file of SQL on a database in memory, and prints the seconds that it took. */
#include <sqlite3.h>
#include <stdio.h>
#include <time.h>

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int argc, char** argv) {
    static char text[65536];
    FILE* file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (file == NULL) return 1;
    const size_t size = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    sqlite3* database = NULL;
    if (size == 0 || sqlite3_open(":memory:", &database) != SQLITE_OK) return 1;
    const double start = seconds();
    if (sqlite3_exec(database, text, NULL, NULL, NULL) != SQLITE_OK) return 1;
    printf("%f\n", seconds() - start);
    return sqlite3_close(database);
}
