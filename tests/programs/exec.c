/* Measures, fails to exec, measures, and replaces itself. */
#include "work.h"

int main(int argc, char** argv) {
    if (argc > 1) {
        measure("after", 7);
        return 0;
    }
    measure("before", 3);
    execl("/dev/null/missing", "missing", NULL);
    measure("before", 3);
    execl(argv[0], argv[0], "again", NULL);
    return 127;
}
