// What DWARF says of a function: its language, and the types of its arguments and result.
#pragma once
#include "binary/files/object.hpp"
#include "common/plan/layout.hpp"

namespace perfregion::binary {

// `index` counts integer and pointer registers from 0, as OperandSource does.
plan::IntegerType argument_type(const Object& object, uint64_t function_address, uint32_t index);

struct ArgumentPlace {
    enum { found, missing, unknown } kind;
    uint32_t word;  // among the integer registers, and then the words of the stack
};
// Where DWARF tells nothing, all arguments are taken to be integers.
ArgumentPlace argument_place(const Object& object, uint64_t function_address, uint32_t index);

plan::IntegerType result_type(const Object& object, uint64_t function_address);

// Then a register is more likely to hold an argument's address than its value.
bool is_fortran(const Object& object, const Function& function);

// Of Rust: an async function, and the closure that has its code. Nothing if DWARF does not tell.
bool returns_future(const Object& object, uint64_t function_address);
std::optional<bool> is_async_body(const Object& object, uint64_t function_address);

}  // namespace perfregion::binary
