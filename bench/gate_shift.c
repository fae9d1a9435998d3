// Linked with --wrap=main, this moves a program's code, data, heap and stack, and changes none of its work.
#include <stdlib.h>

// In bytes. bench/gate sets all four.
#ifndef CODE
#define CODE 16
#define DATA 16
#define HEAP 16
#define STACK 16
#endif

#define TEXT_OF(number) #number
#define SKIP(bytes) ".pushsection .text\n.skip " TEXT_OF(bytes) "\n.popsection"

__asm__(SKIP(CODE));
char shifted_data[DATA] = {1};
void* shifted_heap;

int real_main(int count, char** words) __asm__("__real_main");
int shifted_main(int count, char** words) __asm__("__wrap_main");

int shifted_main(int count, char** words) {
    volatile char shifted_stack[STACK];
    shifted_stack[0] = 0;
    shifted_heap = malloc(HEAP);
    return real_main(count, words) + shifted_stack[0];
}
