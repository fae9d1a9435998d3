/* One call for each number of units on standard input; +N is in another region.
   Given a file, it takes the first line and leaves the others for the next run. */
#include <string.h>

#include "work.h"

int main(int argc, char** argv) {
    char text[256] = {0};
    FILE* input = argc > 1 ? fopen(argv[1], "r") : stdin;
    CHECK(input != NULL && fread(text, 1, sizeof text - 1, input) < sizeof text);
    char* rest = strchr(text, '\n');
    if (argc > 1 && rest != NULL) {
        *rest = '\0';
        FILE* output = fopen(argv[1], "w");
        CHECK(output != NULL && fputs(rest + 1, output) >= 0 && fclose(output) == 0);
    }
    for (char* word = strtok(text, " \n"); word != NULL; word = strtok(NULL, " \n")) {
        if (strcmp(word, "fail") == 0) return 3;
        measure(word[0] == '+' ? "extra" : "work", strtoul(word, NULL, 10));
    }
    return 0;
}
