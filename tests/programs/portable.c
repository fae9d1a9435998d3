/* Valid as C99 and as C++11, in either assembly syntax, as a program or as a library. */
#include <perfregion.h>

__attribute__((visibility("default"))) void marked(void);

void marked(void) {
    perfregion_begin("outer");
    perfregion_begin("inner");
    perfregion_keep(42);
    perfregion_end_ops("inner", 7);
    perfregion_end("outer");
}

#ifndef AS_LIBRARY
int main(void) {
    marked();
    return 0;
}
#endif
