// What the rest of an object does with the code of some of its functions.
#pragma once
#include "binary/files/object.hpp"

namespace perfregion::binary {

struct Entry {
    Range body;
    uint8_t displaced;  // 0 if it is not to be patched
    uint32_t candidate;

    bool is_jumped_into = false;  // past its first byte
    bool is_called_directly = false;
    bool has_address_taken = false;  // other than through its dynamic symbol
};

// Sorts the entries, and sets their last three members.
void find_references(const Object& object, std::span<Entry> entries);

// The direct jumps and calls from elsewhere that lead past the first byte of `code`.
std::vector<Jump> jumps_into(const Object& object, Range code);

}  // namespace perfregion::binary
