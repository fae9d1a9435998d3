// Two functions with the same code, and one with two names.
#define APART __attribute__((noinline))

volatile int sink;

APART void rare(int n) { sink += n * 3; }
APART void busy(int n) { sink += n * 3; }

APART void single(int n) { sink += n * 5; }
void second_name(int n) __attribute__((alias("single")));

int main(void) {
    for (int i = 0; i < 3; i++) rare(i);
    for (int i = 0; i < 100; i++) busy(i);
    for (int i = 0; i < 7; i++) single(i);
}
