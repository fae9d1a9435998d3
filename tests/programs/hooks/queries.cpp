// 4 queries, each with 50 probes, 10 comparisons, 6 marked steps and a scan. With an argument, a last probe
// throws.
#include "../hooked.h"

struct Key {
    long id;
};

OPAQUE bool operator==(Key a, Key b) {
    touch();
    return a.id == b.id;
}

namespace db {

OPAQUE int probe(int, int items) {
    spin(100);
    if (items < 0) throw 1;
    return 1000;
}

OPAQUE long scan(long rows) {
    touch();
    return 7 * rows;
}

}  // namespace db

extern "C" OPAQUE void query() {
    for (int i = 0; i < 50; ++i) db::probe(i, 3);
    for (long i = 0; i < 10; ++i) sink = Key{i} == Key{2} ? 1 : 0;
    for (int i = 0; i < 6; ++i) {
        region_begin("step a=b");
        region_end("step a=b");
    }
    db::scan(2);
    touch();
}

int main(int argc, char**) {
    try {
        for (int i = 0; i < 4; ++i) query();
        if (argc > 1) db::probe(0, -1);
    } catch (int) {
        puts("caught");
    }
    return 0;
}
