// Work whose counts follow the addresses of the stack, the heap, mappings, TLS and arguments, and the state
// of the models. It calls functions whose first instructions are of every kind that a hook has to move.
#include <perfregion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long begins_with_branch(long value);
long begins_with_jump(long value);
long begins_with_call(long value);
long begins_with_indirect_call(long value, long (*function)(long));
long begins_with_return(long value);

#if defined(__x86_64__)
#define FUNCTION(name, body)                                                                              \
    __asm__(".text; .balign 64; .skip 61; .globl " #name "; .type " #name ", @function; " #name ": " body \
            "; .size " #name ", . - " #name)
FUNCTION(begins_with_branch, "test %edi, %edi; js 1f; mov %rdi, %rax; ret; 1: xor %eax, %eax; ret");
FUNCTION(begins_with_jump, "inc %rdi; jmp begins_with_branch");
FUNCTION(begins_with_call, "push %rbx; call begins_with_jump; pop %rbx; ret");
FUNCTION(begins_with_indirect_call, "push %rbx; mov %rsi, %rax; call *%rax; pop %rbx; ret");
FUNCTION(begins_with_return, "lea 1(%rdi), %rax; ret");
#else
[[gnu::noipa]] long begins_with_branch(long value) { return (int)value < 0 ? 0 : value; }
[[gnu::noipa]] long begins_with_jump(long value) { return begins_with_branch(value + 1); }
[[gnu::noipa]] long begins_with_call(long value) { return begins_with_jump(value) + 1; }
[[gnu::noipa]] long begins_with_indirect_call(long value, long (*function)(long)) {
    return function(value) + 1;
}
[[gnu::noipa]] long begins_with_return(long value) { return value + 1; }
#endif

enum { TEXT = 6000, LARGE = 1 << 20 };

static _Thread_local char in_tls[TEXT];

static size_t scan(char* text) {
    size_t total = 0;
    memset(text, 'x', TEXT);
    for (int end = TEXT - 1; end > 200; end -= 53) {
        text[end] = 0;
        total += strlen(text + end - 200) + (size_t)strcmp(text + end - 90, text + end - 70);
    }
    return total;
}

int main(int argc, char** argv) {
    char on_stack[TEXT];
    char* places[] = {on_stack, in_tls, malloc(TEXT), malloc(LARGE)};
    size_t total = getenv("NO_SUCH_VARIABLE") != NULL;
    unsigned long random = 1;

    region_begin("work");
    for (int round = 0; round < 8; ++round) {
        for (int i = 0; i < 4; ++i) total += scan(places[i]);
        for (int i = 1; i < argc; ++i) total += strlen(argv[i]) + (size_t)strcmp(argv[i], "argument");
        for (int i = 0; i < 300; ++i) {
            random = random * 6364136223846793005UL + 1442695040888963407UL;
            places[3][random >> 44] = 1;
            total += begins_with_call((long)(random >> 20));
            total += begins_with_indirect_call(i, i % 3 == 0 ? begins_with_return : begins_with_jump);
        }
    }
    region_keep(total);
    region_end("work");

    printf("%p %p %p %p %p\n", places[0], places[1], places[2], places[3], (void*)stdout);
}
