// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>

static SizeT bytes_of(const Cache* cache) { return cache->sets * cache->ways * sizeof(UWord); }

void cache_create(Cache* cache, Geometry geometry) {
    cache->ways = geometry.ways;
    cache->sets = geometry.size / geometry.ways;
    cache->set_mask = (cache->sets & (cache->sets - 1)) == 0 ? cache->sets - 1 : 0;
    cache->lines = VG_(malloc)("perfregion.cache", bytes_of(cache));
    cache_empty(cache);
}

void cache_empty(Cache* cache) {
    if (cache->lines != NULL) VG_(memset)(cache->lines, 0xff, bytes_of(cache));  // no address has this line
}

void cache_destroy(Cache* cache) {
    if (cache->lines != NULL) VG_(free)(cache->lines);
}
