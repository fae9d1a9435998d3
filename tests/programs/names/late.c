// A program that loads the library which its argument names; or, with -DLIBRARY, that library.
#include <dlfcn.h>

#ifdef LIBRARY
volatile int sink;
void transform_rows(void) { sink++; }
#else
int main(int count, char** words) { return count != 2 || dlopen(words[1], RTLD_NOW) == 0; }
#endif
