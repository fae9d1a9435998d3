/* Known work for programs in other languages. */
#include "../work.h"

static struct work next;

void prepare_units(int units) { next = prepare((size_t)units); }
/* 3 instructions beside the units. */
void perform_units(void) { perform(next); }
