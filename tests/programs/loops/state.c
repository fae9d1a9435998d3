// Every register, the flags and the red zone are live across both ends of a loop. Exits 0 if they are kept.
#include <stdint.h>
#include <string.h>

enum { GENERAL = 14, RED_ZONE_WORDS = 16, VECTORS = 16 };

struct state {
    uint64_t general[GENERAL];
    uint64_t red_zone[RED_ZONE_WORDS];
    uint64_t vectors[2 * VECTORS];
    uint64_t flags;
} before, after;

// Only rcx, which counts the trips, is not compared. Neither lea nor jrcxz changes a flag.
__asm__(
    ".macro each_general operation; .set at, 0\n"
    ".irp r, rax, rbx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15\n"
    "\\operation \\r; .set at, at + 8; .endr; .endm\n"
    ".macro load r; mov before + at(%rip), %\\r; .endm\n"
    ".macro store r; mov %\\r, after + at(%rip); .endm\n"
    ".text; .globl carry; .type carry, @function; carry: .cfi_startproc\n"
    ".irp r, rbx, rbp, r12, r13, r14, r15; push %\\r; .cfi_adjust_cfa_offset 8; .endr\n"
    "push before + 496(%rip); .cfi_adjust_cfa_offset 8; popf; .cfi_adjust_cfa_offset -8\n"
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
    "mov before + 112 + 8 * \\n(%rip), %rax; mov %rax, -128 + 8 * \\n(%rsp)\n"
    "movups before + 240 + 16 * \\n(%rip), %xmm\\n; .endr\n"
    "each_general load\n"
    "mov $5, %ecx\n"
    "1: lea -1(%rcx), %rcx; jrcxz 2f; jmp 1b\n"
    "2: each_general store\n"
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
    "mov -128 + 8 * \\n(%rsp), %rax; mov %rax, after + 112 + 8 * \\n(%rip)\n"
    "movups %xmm\\n, after + 240 + 16 * \\n(%rip); .endr\n"
    "pushf; .cfi_adjust_cfa_offset 8; pop after + 496(%rip); .cfi_adjust_cfa_offset -8\n"
    ".irp r, r15, r14, r13, r12, rbp, rbx; pop %\\r; .cfi_adjust_cfa_offset -8; .endr\n"
    "ret; .cfi_endproc; .size carry, . - carry");
void carry(void);

int main(void) {
    const uint64_t arithmetic_flags[] = {0x1, 0x4, 0x10, 0x40, 0x80, 0x800};
    uint64_t seed = 1;
    for (unsigned choice = 0; choice < 64; ++choice) {
        for (uint64_t* word = before.general; word != &before.flags; ++word)
            *word = seed = seed * 6364136223846793005U + 1;
        before.flags = 0x202;
        for (unsigned i = 0; i < 6; ++i) before.flags |= (choice >> i & 1) * arithmetic_flags[i];
        carry();
        after.flags &= ~(uint64_t)0x100;  // set while the model steps
        if (memcmp(&before, &after, sizeof before) != 0) return 1;
    }
    return 0;
}
