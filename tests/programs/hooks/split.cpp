// Calls whose arguments are known. The first argument names a scenario.
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "../hooked.h"

extern "C" {

// 2n + 7 instructions.
OPAQUE void work(long turns, int, const char*) {
    __asm__ __volatile__("nop\nnop\nnop\nnop\nnop");  // room for the jump
    spin(turns);
}

OPAQUE void typed(signed char, unsigned short, int, unsigned, long, unsigned long, long, long, short) {
    touch();
}
OPAQUE void number(long) { touch(); }
OPAQUE void text(const char*) { touch(); }

OPAQUE void descend(int depth) {
    if (depth > 0) descend(depth - 1);
    touch();
}

OPAQUE void last(int) { touch(); }
OPAQUE void first(int value) {
    touch();
    last(value + 1);
}

static jmp_buf back;
OPAQUE void leave(int how) {
    touch();
    if (how == 1) throw 1;
    if (how == 2) longjmp(back, 1);
}

}  // extern "C"

namespace {

void counts() {
    static const char* const kTexts[] = {"a", "a much longer text than the first", ""};
    for (int round = 0; round < 3; ++round) {
        region_begin("around");
        for (int i = 0; i < 12; ++i) work(100 << i % 3, i % 3 - 1, kTexts[i % 3]);
        region_end("around");
    }
}

void types() {
    // As a caller may: with anything in the bits that the type does not use.
    const auto call = reinterpret_cast<void (*)(long, long, long, long, long, long, long, long, long)>(
        reinterpret_cast<void (*)()>(typed));
    call(0x12345fe, 0x123fffe, 0x12fffffffe, 0x12fffffffe, -2, -2, 0, 0, 0x123fffe);
}

void sizes() {
    const long kValues[] = {0, 1, 2, 3, 4, 7, 8, 1000, 1023, 1024, INT64_MAX, -1, -2, -3, -4, -5, INT64_MIN};
    for (const long value : kValues) number(value);
}

void bad_pointers() {
    const size_t page = sysconf(_SC_PAGESIZE);
    char* pages = static_cast<char*>(
        mmap(nullptr, 5 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    memcpy(pages + page - 3, "across", 7);
    memcpy(pages + 2 * page - 4, "end", 4);
    memset(pages + 4 * page - 4, 'x', 4);
    CHECK(mprotect(pages + 2 * page, page, PROT_NONE) == 0 &&
          mprotect(pages + 4 * page, page, PROT_NONE) == 0);
    const char* const kPointers[] = {
        nullptr,          reinterpret_cast<char*>(8), reinterpret_cast<char*>(-1L), pages + 2 * page,
        pages + page - 3, pages + 2 * page - 4,       pages + 4 * page - 4};
    for (int round = 0; round < 2; ++round) {
        for (const char* pointer : kPointers) {
            errno = EDOM;
            text(pointer);
            CHECK(errno == EDOM);
        }
    }
    struct sigaction action;
    CHECK(sigaction(SIGSEGV, nullptr, &action) == 0 && action.sa_handler == SIG_DFL);
}

void kill_on(unsigned call) {
    sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog filter{4, code};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

// Each thread has each of 1000 values three times, in an order of its own.
void* many_values(void* offset) {
    for (long i = 0; i < 3000; ++i) number((i + reinterpret_cast<long>(offset)) % 1000 * 1000003);
    return nullptr;
}

void threads() {
    pthread_t all[4];
    for (long i = 0; i < 4; ++i)
        pthread_create(&all[i], nullptr, many_values, reinterpret_cast<void*>(i * 5));
    for (const pthread_t thread : all) pthread_join(thread, nullptr);
}

void shapes() {
    descend(2);
    descend(1);
    for (int i = 0; i < 4; ++i) first(i % 2);
    for (volatile int i = 0; i < 9; i = i + 1) {
        try {
            if (setjmp(back) == 0) leave(i % 3);
        } catch (int) {
        }
    }
    last(7);
}

void forks() {
    number(1);
    if (fork() == 0) {
        number(1);
        number(2);
        exit(0);
    }
    wait(nullptr);
    number(3);
}

// One buffer is reused, so the text must be read at each call.
void arguments(char** rest) {
    static char buffer[4096];
    for (; *rest != nullptr; ++rest) text(strcpy(buffer, *rest));
}

}  // namespace

int main(int, char** argv) {
    const auto is = [argv](const char* name) { return strcmp(argv[1], name) == 0; };
    if (is("counts")) counts();
    if (is("types")) types();
    if (is("sizes")) sizes();
    if (is("no-copies") || is("no-asking")) kill_on(SYS_process_vm_readv);
    if (is("no-asking")) kill_on(SYS_futex);
    if (is("bad") || is("no-copies") || is("no-asking")) bad_pointers();
    if (is("threads")) threads();
    if (is("one-thread")) many_values(nullptr);
    if (is("shapes")) shapes();
    if (is("forks")) forks();
    if (is("texts")) arguments(argv + 2);
    if (is("repeats")) {
        for (long i = strtol(argv[2], nullptr, 10); i > 0; --i) number(i % 5);
    }
    puts("done");
    return 0;
}
