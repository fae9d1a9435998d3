// Code that is in a process without being the program's. Nobody means it by a glob.
#pragma once
#include <string_view>

#include "binary/files/object.hpp"

namespace perfregion::binary {

// The dynamic loader, and perfregion's library.
bool is_boilerplate(const Object& object);
// What the C run-time's start files and the compiler add to every file.
bool is_boilerplate(std::string_view symbol);

}  // namespace perfregion::binary
