/* For a stripped build: two functions, and on x86-64 a cold part that uses its function's red zone. */
#include "../hooked.h"

OPAQUE static void often(void) { touch(); }

OPAQUE static void seldom(long turns) {
    for (long i = 0; i < turns; ++i) touch();
}

#ifdef __x86_64__
__asm__(
    ".text\n.type rare_half, @function\nrare_half: .cfi_startproc\n"
    "mov -8(%rsp), %rax\nneg %rax\nret\n.cfi_endproc\n.size rare_half, . - rare_half\n"
    ".fill 200, 1, 0xcc\n"
    ".type magnitude, @function\nmagnitude: .cfi_startproc\n"
    "mov %rdi, -8(%rsp)\nmov %rdi, %rax\ntest %rdi, %rdi\njs rare_half\nret\n"
    ".cfi_endproc\n.size magnitude, . - magnitude\n");
long magnitude(long);
#else
#define magnitude labs
#endif

int main(int argc, char** argv) {
    for (int i = 0; i < 7; ++i) often();
    for (int i = 0; i < 3; ++i) seldom(argc > 1 ? argument(argc, argv, 1) : 1);
    printf("%ld\n", magnitude(-42));
    return 0;
}
