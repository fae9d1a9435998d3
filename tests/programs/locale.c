/* Takes the user's locale, and prints a number in it. */
#include <locale.h>

#include "work.h"

int main(void) {
    CHECK(setlocale(LC_ALL, ""));
    measure("work", 10);
    printf("%.1f\n", 1.5);
    return 0;
}
