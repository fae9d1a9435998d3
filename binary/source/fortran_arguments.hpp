// Fortran passes most arguments by reference, and DWARF tells which only by their locations.
#pragma once
#include "binary/files/dies.hpp"
#include "common/plan/layout.hpp"

namespace perfregion::binary {

bool is_fortran_entry(Dwarf_Die& die);

// `procedure` is the entry that has the code. Unknown unless the argument is surely an integer, and surely
// passed in the way that the result says: the library reads through a reference.
plan::IntegerType fortran_argument_type(Dwarf_Die& procedure, uint64_t address, uint32_t index);

}  // namespace perfregion::binary
