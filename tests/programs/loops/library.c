#include "../work.h"

void in_library(int trips) {
    for (int i = 0; i < trips; ++i) { /* library */
        perform(prepare(1));
    }
}
