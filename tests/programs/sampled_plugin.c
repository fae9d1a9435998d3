/* A library whose one function has the name that FUNCTION gives. */
#include "work.h"

void FUNCTION(size_t units) { perform(prepare(units)); }
