// SPDX-License-Identifier: GPL-2.0-or-later
// A set-associative cache with true LRU replacement. A TLB is one whose lines are pages.
#pragma once
#include <pub_tool_basics.h>

typedef struct {
    ULong size;  // in lines
    UInt ways;
    UInt line_bits;
} Geometry;

typedef struct {
    UWord* lines;  // of each set, the most recently used first
    UWord sets;
    UWord set_mask;  // 0 unless `sets` is a power of two
    UWord ways;
} Cache;

void cache_create(Cache* cache, Geometry geometry);
void cache_empty(Cache* cache);
void cache_destroy(Cache* cache);

static inline UWord* cache_set(const Cache* cache, UWord line) {
    return cache->lines +
           (LIKELY(cache->set_mask != 0) ? line & cache->set_mask : line % cache->sets) * cache->ways;
}

// Brings `line` to the front of its set, where it is not yet, and tells if it had to be fetched.
static inline Bool set_misses(const Cache* cache, UWord* set, UWord line) {
    UWord* const end = set + cache->ways;
    UWord moving = *set;
    *set = line;
    for (UWord* way = set + 1; way != end; ++way) {
        const UWord displaced = *way;
        *way = moving;
        if (displaced == line) return False;
        moving = displaced;
    }
    return True;
}

static inline Bool cache_misses(const Cache* cache, UWord line) {
    UWord* const set = cache_set(cache, line);
    return *set != line && set_misses(cache, set, line);
}
