/* Replaces the weak function of batches.c by a lone `ret`, so that its caller's loop can be counted alone. */
#include <stddef.h>
#include <stdint.h>

void lookup_batch(const uint32_t* keys, size_t count) { (void)keys, (void)count; }
