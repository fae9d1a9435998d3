/* Copies each argument to one buffer and makes it a region; the nth does n units. */
#include <string.h>

#include "work.h"

int main(int argc, char** argv) {
    static char buffer[100000];
    for (int i = 1; i < argc; ++i) measure(strcpy(buffer, argv[i]), i);
    measure("after", 5);
    return 0;
}
