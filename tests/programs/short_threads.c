/* Runs n threads one after another, and checks that they leave no descriptor or mapping behind. */
#include <dirent.h>
#include <pthread.h>

#include "work.h"

static int descriptors(void) {
    DIR* directory = opendir("/proc/self/fd");
    CHECK(directory);
    int count = 0;
    while (readdir(directory)) ++count;
    closedir(directory);
    return count;
}

static int mappings(void) {
    FILE* maps = fopen("/proc/self/maps", "r");
    CHECK(maps);
    int count = 0;
    for (char line[4096]; fgets(line, sizeof line, maps);) ++count;
    fclose(maps);
    return count;
}

static void* worker(void* unused) {
    measure("brief", 1);
    return unused;
}

static void run_threads(long count) {
    for (pthread_t thread; count > 0; --count) {
        CHECK(pthread_create(&thread, NULL, worker, NULL) == 0);
        pthread_join(thread, NULL);
    }
}

int main(int argc, char** argv) {
    run_threads(1);
    const int first_descriptors = descriptors();
    const int first_mappings = mappings();
    run_threads(argument(argc, argv, 1) - 1);
    CHECK(descriptors() == first_descriptors);
    CHECK(mappings() <= first_mappings + 12); /* the recording itself may grow in pieces */
    return 0;
}
