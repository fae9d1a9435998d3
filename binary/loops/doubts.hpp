// Where the compiler has changed which iterations make one run, so that no count of runs would be the
// source's.
#pragma once
#include "binary/loops/loops.hpp"

namespace perfregion::binary {

// As a clause, or null. The loops have their parents.
const char* doubt_of(const FunctionLoops& function, size_t index);

}  // namespace perfregion::binary
