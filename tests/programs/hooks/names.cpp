/* Overloads, namespaces, members, operators and templates. */
#include "../hooked.h"

namespace db {
OPAQUE long find(int key) { return touch(), key + 1; }
OPAQUE long find(const char* key) { return touch(), *key; }

struct Index {
    OPAQUE long probe(long key) const { return touch(), key + base; }
    OPAQUE long operator()(long key) const { return touch(), key - base; }
    long base = 5;
};

template <class Number>
OPAQUE Number twice(Number value) {
    return touch(), value + value;
}
}  // namespace db

namespace {
OPAQUE long hidden(long value) { return touch(), value ^ 9; }
}  // namespace

int main() {
    const db::Index index;
    long sum = db::find(1);
    for (int i = 0; i < 2; ++i) sum += db::find("key");
    for (int i = 0; i < 4; ++i) sum += index.probe(i);
    for (int i = 0; i < 8; ++i) sum += index(i);
    for (int i = 0; i < 16; ++i) sum += db::twice(i);
    for (int i = 0; i < 32; ++i) sum += static_cast<long>(db::twice(i * 0.5));
    for (int i = 0; i < 64; ++i) sum += hidden(i);
    printf("%ld\n", sum);
}
