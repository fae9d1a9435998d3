// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache.h"

#include <pub_tool_libcbase.h>
#include <pub_tool_mallocfree.h>

void cache_create(Cache* cache, Geometry geometry) {
    cache->ways = geometry.ways;
    cache->sets = geometry.size / geometry.ways;
    cache->set_mask = (cache->sets & (cache->sets - 1)) == 0 ? cache->sets - 1 : 0;
    const SizeT bytes = cache->sets * cache->ways * sizeof(UWord);
    cache->lines = VG_(malloc)("perfregion.cache", bytes);
    VG_(memset)(cache->lines, 0xff, bytes);  // no address has this line
}

void cache_destroy(Cache* cache) {
    if (cache->lines != NULL) VG_(free)(cache->lines);
}
