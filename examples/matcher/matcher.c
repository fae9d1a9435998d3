/* Counts a word in blocks of text, and learns while it runs which of three strategies is the cheapest. Its
 * only evidence is region_last: the cycles of each attempt, or its time where there are no counters.
 *
 *     cc -O2 -I markers examples/matcher/matcher.c -o matcher
 *     perfregion run ./matcher adaptive ALPHABET WORD BLOCK_KIB BLOCKS
 */
#include <perfregion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kStrategies = 3, kTextBytes = 1 << 20, kLongestWord = 64 };

static const char* word;
static size_t length;
static size_t skips[256];
static uint64_t masks[256];

/* Best if the word's first letter is rare. */
static size_t first_letter(const unsigned char* text, size_t size) {
    size_t matches = 0;
    const unsigned char* end = text + size - length + 1;
    for (; (text = memchr(text, word[0], end - text)); ++text) matches += !memcmp(text, word, length);
    return matches;
}

/* Best for a long word in a large alphabet. */
static size_t horspool(const unsigned char* text, size_t size) {
    size_t matches = 0;
    const unsigned char last = word[length - 1];
    for (size_t i = length - 1; i < size; i += skips[text[i]])
        if (text[i] == last) matches += !memcmp(text + i + 1 - length, word, length);
    return matches;
}

/* The same cost for every text, so best where the others stumble: in a small alphabet. */
static size_t shift_and(const unsigned char* text, size_t size) {
    size_t matches = 0;
    uint64_t prefixes = 0;
    for (size_t i = 0; i < size; ++i) {
        prefixes = (2 * prefixes + 1) & masks[text[i]];
        matches += prefixes >> (length - 1);
    }
    return matches;
}

static struct strategy {
    const char* name;
    size_t (*count)(const unsigned char* text, size_t size);
    uint64_t attempts, spent, estimate;
} strategies[kStrategies] = {{.name = "first-letter", .count = first_letter},
                             {.name = "horspool", .count = horspool},
                             {.name = "shift-and", .count = shift_and}};

/* The bandit plays the cheapest, but lets each of the others spend 1/256 of what that one has. A budget in
 * cost, not in attempts, bounds the loss however slow they are. */
static struct strategy* choose(void) {
    struct strategy* best = strategies;
    for (int i = 1; i < kStrategies; ++i)
        if (strategies[i].estimate < best->estimate) best = &strategies[i];
    for (int i = 0; i < kStrategies; ++i)
        if (strategies[i].spent < best->spent / 256) return &strategies[i];
    return best;
}

static void learn(struct strategy* strategy) {
    uint64_t cost = 1; /* without perfregion all cost the same, and the first is kept */
    if (region_last("attempt", "cycles", &cost) != 0) region_last("attempt", "time", &cost);
    /* An interruption only ever adds, so good news is believed at once and bad news slowly. */
    const uint64_t ceiling = strategy->estimate + strategy->estimate / 16 + 1;
    strategy->estimate = strategy->attempts++ && cost > ceiling ? ceiling : cost;
    strategy->spent += strategy->estimate;
}

static size_t attempt(const unsigned char* text, size_t size) {
    struct strategy* strategy = choose();
    region_begin("attempt");
    const size_t matches = strategy->count(text, size);
    region_end_ops("attempt", size);
    learn(strategy);
    return matches;
}

static void prepare(unsigned char* text, const char* alphabet) {
    for (int letter = 0; letter < 256; ++letter) skips[letter] = length;
    for (size_t i = 0; i + 1 < length; ++i) skips[(unsigned char)word[i]] = length - 1 - i;
    for (size_t i = 0; i < length; ++i) masks[(unsigned char)word[i]] |= (uint64_t)1 << i;

    const size_t letters = strlen(alphabet);
    uint64_t state = 1;
    for (size_t i = 0; i < kTextBytes; ++i) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        text[i] = alphabet[(state >> 32) * letters >> 32];
    }
    for (size_t i = 0; i + length <= kTextBytes; i += 500) memcpy(text + i, word, length);
}

static int usage(void) {
    fputs(
        "usage: matcher adaptive|first-letter|horspool|shift-and ALPHABET WORD BLOCK_KIB BLOCKS\n"
        "WORD has 1 to 64 letters, and a block 1 to 1024 KiB\n",
        stderr);
    return 2;
}

int main(int argc, char** argv) {
    if (argc != 6) return usage();
    size_t (*count)(const unsigned char*, size_t) = strcmp(argv[1], "adaptive") ? NULL : attempt;
    for (int i = 0; i < kStrategies; ++i)
        if (!strcmp(argv[1], strategies[i].name)) count = strategies[i].count;
    word = argv[3];
    length = strlen(word);
    const long kib = strtol(argv[4], NULL, 10), blocks = strtol(argv[5], NULL, 10);
    if (!count || !*argv[2] || !length || length > kLongestWord) return usage();
    if (kib < 1 || kib > kTextBytes / 1024 || blocks < 1) return usage();
    static unsigned char text[kTextBytes];
    prepare(text, argv[2]);

    const size_t size = kib * 1024;
    size_t matches = 0;
    region_begin("search");
    const clock_t start = clock();
    for (long block = 0; block < blocks; ++block)
        matches += count(text + block % (kTextBytes / size) * size, size);
    const clock_t microseconds = clock() - start;
    region_end_ops("search", blocks);
    printf("matches %zu\nmicroseconds %ld\n", matches, microseconds);
    for (int i = 0; i < kStrategies; ++i) printf("%s %lu\n", strategies[i].name, strategies[i].attempts);
    return 0;
}
