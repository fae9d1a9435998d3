/* Functions that a patch or a changed return address would break, and one that is fine. */
#include <setjmp.h>

#include "../hooked.h"

long too_short(long), neighbour(long), loops_to_start(long);

#ifdef __x86_64__
#define FUNCTION(name, code) \
    ".globl " #name "\n.type " #name ", @function\n" #name ":\n" code "\n.size " #name ", . - " #name "\n"
/* No padding follows the first, and the third jumps to its own third byte. */
__asm__(".pushsection .text\n" FUNCTION(too_short, "movl %edi, %eax\nret")
            FUNCTION(neighbour, "leaq 1000(%rdi), %rax\nret")
                FUNCTION(loops_to_start,
                         "xorl %eax, %eax\n1: addq %rdi, %rax\ndecq %rdi\njnz 1b\nret") ".popsection");
#else
OPAQUE long too_short(long value) { return value; }
OPAQUE long neighbour(long value) { return value + 1000; }
OPAQUE long loops_to_start(long value) { return value * (value + 1) / 2; }
#endif

OPAQUE char* who_called(void) { return touch(), (char*)__builtin_return_address(0); }
OPAQUE void fine(void) { touch(); }

int main(void) {
    static jmp_buf target;
    printf("%ld %ld %ld\n", too_short(3), neighbour(4), loops_to_start(5));
    printf("%td\n", who_called() - (char*)main);
    if (setjmp(target) < 3) {
        fine();
        longjmp(target, (int)sink);
    }
    printf("%ld\n", sink);
    return 0;
}
