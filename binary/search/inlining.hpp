// Where functions were inlined, from DWARF.
#pragma once
#include <span>

#include "binary/files/object.hpp"
#include "binary/search/name_list.hpp"
#include "binary/search/pattern.hpp"

namespace perfregion::binary {

// What became of a function that has no symbol.
struct Fate {
    NameList hosts;           // the functions that hold an inlined copy of it
    bool is_defined = false;  // in the source
};

struct InlineQuery {
    const Pattern* pattern;
    Fate* fate;  // is added to
};

// Answers all in one pass over the file's DWARF.
void find_inlined(const Object& object, std::span<const InlineQuery> queries);

}  // namespace perfregion::binary
