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

struct Jump {
    uint64_t source;
    uint64_t target;
};

// An object's direct jumps and calls, by their targets.
class JumpIndex {
public:
    explicit JumpIndex(const Object& object);

    // Those from elsewhere that lead past its first byte.
    std::vector<Jump> into(Range code) const;

private:
    bool is_code(uint64_t address) const;

    const Object& object_;
    std::vector<Jump> far_;
};

}  // namespace perfregion::binary
