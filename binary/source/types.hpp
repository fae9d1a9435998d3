// How a value of some type is passed.
#pragma once
#include "binary/files/dies.hpp"
#include "common/plan/layout.hpp"

namespace perfregion::binary {

struct Passing {
    // `unclear` is for structures and the like, which may take any number of integer registers.
    enum { no_integer_register, one_register, unclear } kind;
    plan::IntegerType width{};
    bool is_pointer = false;
};

// By value, of the type that a parameter has or that a function returns.
Passing passing_of(Dwarf_Die& owner);

// The entry that lists every parameter in order, which a concrete instance need not do.
Dwarf_Die origin_of(Dwarf_Die die);

}  // namespace perfregion::binary
