// With one of their symbols, this passes for a runtime that walks its own stack.
#define APART __attribute__((noinline))

volatile int sink;

#ifndef MARK
#define MARK no_runtime
#endif
APART void MARK(void) { sink += 2; }
APART void step(void) { sink += 3; }

int main(void) {
    MARK();
    for (int i = 0; i < 5; i++) step();
}
