// The types of arguments and results, from DWARF.
#pragma once
#include "binary/files/object.hpp"
#include "common/plan/layout.hpp"

namespace perfregion::binary {

// `index` counts integer and pointer registers from 0, as OpsSource does.
plan::IntegerType argument_type(const Object& object, uint64_t function_address, uint32_t index);
plan::IntegerType result_type(const Object& object, uint64_t function_address);

}  // namespace perfregion::binary
