// Functions that a pattern names by their address.
#pragma once
#include <optional>
#include <string>

#include "binary/files/object.hpp"
#include "binary/search/pattern.hpp"

namespace perfregion::binary {

// As a pattern has it: 0x1a40@app. The file goes by its own name, and not by a link's.
std::string name_of_address(const Object& object, uint64_t address);

// What confines a pattern to this file, as in @libz. Empty for a program.
std::string library_suffix(const Object& object);

// Without a file, an address is the program's.
bool has_address_in(const Pattern& pattern, const Object& object);

std::optional<Function> function_starting_at(const Object& object, uint64_t address);

// For an address that starts no function: where it lies, and the nearest that does.
std::string advice_on_address(const Object& object, uint64_t address);

}  // namespace perfregion::binary
