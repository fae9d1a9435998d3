// How a function would be hooked, or why it cannot be. It reads only the file.
#pragma once
#include <cstdint>
#include <span>
#include <string>

#include "binary/files/object.hpp"

namespace perfregion::binary {

enum class Method : uint8_t {
    refused,
    entry,  // a jump over its first bytes: every call is seen
    got,    // through the dynamic symbol and the GOT: direct calls from its own object are not seen
};

struct Candidate {
    Function function;
    // False for a lap without --ops return, which leaves the return address alone.
    bool hooks_return = true;

    Method method = Method::refused;
    // Why it is refused, or why its entry is not patched, as a clause: "it is shorter than 5 bytes".
    // Empty for Method::entry and for an IFUNC.
    std::string reason = {};
    uint8_t displaced = 0;            // how many bytes move, for Method::entry
    bool misses_inner_calls = false;  // Method::got, and its own object calls it directly
};

// Sets the last four members. Give it all of an object's candidates at once, in any order: it makes one
// pass over the object's code.
void judge(const Object& object, std::span<Candidate> candidates);

}  // namespace perfregion::binary
