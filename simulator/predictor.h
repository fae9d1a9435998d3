// SPDX-License-Identifier: GPL-2.0-or-later
// A tournament of a local and a global predictor for conditional branches, and a table of last targets for
// indirect ones. Returns and direct jumps are always predicted. All zeros is a cold predictor.
#pragma once
#include <pub_tool_basics.h>

enum { PREDICTOR_BITS = 14, TARGET_BITS = 12 };

typedef struct {
    UWord history;
    UWord path;
    // Two-bit counters, from -2 to 1; negative says no.
    signed char by_address[1 << PREDICTOR_BITS];
    signed char by_history[1 << PREDICTOR_BITS];
    signed char trusts_history[1 << PREDICTOR_BITS];
    Addr targets[1 << TARGET_BITS];
} Predictor;

static inline void train(signed char* counter, Bool up) {
    *counter = (signed char)(*counter + (up & (*counter < 1)) - (!up & (*counter > -2)));
}

static inline Bool mispredicts_direction(Predictor* predictor, Addr branch, Bool taken) {
    const UWord mask = (1 << PREDICTOR_BITS) - 1;
    signed char* local = &predictor->by_address[branch & mask];
    signed char* global = &predictor->by_history[(branch ^ predictor->history) & mask];
    signed char* chooser = &predictor->trusts_history[branch & mask];
    // Most branches are settled, and then only the history changes.
    const signed char settled = taken ? 1 : -2;
    predictor->history = predictor->history << 1 | taken;
    if (*local == settled && *global == settled) return False;
    const Bool local_right = (*local >= 0) == taken;
    const Bool global_right = (*global >= 0) == taken;
    const Bool right = *chooser >= 0 ? global_right : local_right;
    if (local_right != global_right) train(chooser, global_right);
    train(local, taken);
    train(global, taken);
    return !right;
}

static inline Bool mispredicts_target(Predictor* predictor, Addr branch, Addr target) {
    Addr* last = &predictor->targets[(branch ^ predictor->path) & ((1 << TARGET_BITS) - 1)];
    const Bool wrong = *last != target;
    *last = target;
    predictor->path = predictor->path << 4 ^ target >> 2;
    return wrong;
}
