// Only debug information tells that the argument is no negative int, and that `helper` makes the call.
#define APART __attribute__((noinline))

volatile long sink;

APART void batch(long n) { sink += n; }

static inline __attribute__((always_inline)) void helper(long n) {
    batch(n);
    sink++;
}

APART void scan(long n) { helper(n); }

int main(int count, char** words) {
    (void)words;
    scan(3000000000L * count);
}
