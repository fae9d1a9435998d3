// Names regions, and tells apart the functions that have one name.
#pragma once
#include <string>
#include <unordered_map>
#include <vector>

#include "binary/names/demangle.hpp"
#include "binary/names/suffixes.hpp"

namespace perfregion::binary {

class Namesakes {
public:
    // Returns the function's number.
    size_t add(const Stem& stem, const Demangled& names);
    // Ask once all have been added.
    std::string region_of(size_t number) const;

private:
    struct Overload {
        bool has_head = false;  // a copy that is not a part
    };
    using Overloads = std::unordered_map<std::string, Overload>;  // by parameters
    struct Added {
        const std::pair<const std::string, Overloads>* name;
        const Overloads::value_type* overload;
        bool is_part;
        bool is_deleting;
    };
    std::unordered_map<std::string, Overloads> names_;
    std::vector<Added> added_;
};

}  // namespace perfregion::binary
