// Functions with every kind of name. It says so if it is run.
// clang-format off
#include <cstdio>

#define KEPT __attribute__((noipa))
volatile long sink;
#define BODY { sink = sink * 3 + __LINE__; }

namespace db {
struct Cursor {
    KEPT void operator*() BODY
    KEPT void operator++() BODY
};
KEPT void put(int) BODY
KEPT void put(char*) BODY
KEPT void flush(int) BODY
}  // namespace db

extern "C" {
KEPT void process_batch() BODY
void other_name() __attribute__((nothrow, alias("process_batch")));
KEPT void escape() __asm__("\"red\033[31m\"");
void escape() BODY
static inline __attribute__((always_inline)) void mix_hash() BODY
KEPT void build_table() { mix_hash(); }
}

// GCC's suffixes, a function too short to patch, and one whose size only the unwind table gives.
#define FUNCTION(name, code) ".type " name ", %function\n" name ": .cfi_startproc\n" code "\nret\n.cfi_endproc\n"
#define SIZED(name, code) FUNCTION(name, code) ".size " name ", .-" name "\n"
#define NOPS ".rept 8\nnop\n.endr"
asm(".pushsection .text\n"
    SIZED("scan.isra.0", NOPS) SIZED("scan.constprop.1", NOPS) SIZED("scan.isra.0.cold", NOPS)
    SIZED("split", NOPS) SIZED("split.part.0", NOPS) SIZED("tiny", "") FUNCTION("unsized", NOPS)
    ".popsection");

int main() {
    db::Cursor cursor;
    *cursor;
    ++cursor;
    std::puts("it ran");
}
