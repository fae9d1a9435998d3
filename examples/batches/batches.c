/* Looks keys up in a hash table, a batch at a time. Each batch is one call of a region, and --series keeps
 * them all. Without the markers, --function gives the same regions, and so does --loop where the batch's
 * function is inlined.
 *
 *     cc -O2 -I markers examples/batches/batches.c -o batches
 *     perfregion run --series ./batches KEYS LOOKUPS BATCH
 *
 *     cc -O2 -I markers -DPERFREGION_DISABLE examples/batches/batches.c -o batches
 *     perfregion run --series --function lookup_batch --ops arg2 ./batches KEYS LOOKUPS BATCH
 *
 *     cc -O2 -g -I markers -DPERFREGION_DISABLE -DINLINED examples/batches/batches.c -o batches
 *     perfregion run --series --loop batches.c:44 ./batches KEYS LOOKUPS BATCH
 */
#include <perfregion.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Open addressing, at most half full. Key 0 marks a free slot. */
static struct slot { uint64_t key, value; } * slots;
static uint64_t mask, found;

static uint64_t hash(uint64_t key) {
    key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9U;
    key = (key ^ key >> 27) * 0x94d049bb133111ebU;
    return key ^ key >> 31;
}

static inline struct slot* slot_of(uint64_t key) {
    uint64_t index = hash(key) & mask;
    while (slots[index].key != key && slots[index].key != 0) index = (index + 1) & mask;
    return &slots[index];
}

/* The compiler neither inlines nor clones a weak function. */
#ifdef INLINED
#define BATCH_FUNCTION static inline __attribute__((always_inline))
#else
#define BATCH_FUNCTION __attribute__((weak))
#endif

BATCH_FUNCTION void lookup_batch(const uint32_t* keys, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; ++i) sum += slot_of(keys[i])->value;
    found += sum;
}

__attribute__((weak)) void lookup_all(const uint32_t* keys, size_t count, size_t batch) {
    for (const uint32_t* end = keys + count; keys != end; keys += batch) {
        region_begin("batch");
        lookup_batch(keys, batch);
        region_end_ops("batch", batch);
    }
}

static size_t count_in(const char* text) {
    char* rest;
    const long count = strtol(text, &rest, 10);
    return *rest || count < 1 || count > 1000000000 ? 0 : count;
}

int main(int argc, char** argv) {
    size_t sizes[3] = {0};
    for (int i = 0; i < 3 && argc == 4; ++i) sizes[i] = count_in(argv[i + 1]);
    const size_t keys = sizes[0], lookups = sizes[1], batch = sizes[2];
    if (!keys || !lookups || !batch || lookups % batch) {
        fputs("usage: batches KEYS LOOKUPS BATCH, each from 1 to 10^9; BATCH divides LOOKUPS\n", stderr);
        return 2;
    }
    while (mask < 2 * keys) mask = 2 * mask + 1;
    slots = calloc(mask + 1, sizeof *slots);
    uint32_t* wanted = calloc(lookups, sizeof *wanted);
    if (!slots || !wanted) {
        perror("batches");
        exit(1);
    }
    for (uint64_t key = 1; key <= keys; ++key) *slot_of(key) = (struct slot){key, 1};
    for (size_t i = 0; i < lookups; ++i) wanted[i] = 1 + hash(~i) % keys;

    const clock_t start = clock();
    perfregion_begin("all"); /* its raw count includes what the batches' markers or hooks cost */
    lookup_all(wanted, lookups, batch);
    perfregion_end("all");
    printf("found %lu keys in %ld us\n", found, clock() - start);
    free(wanted);
    free(slots);
    return 0;
}
