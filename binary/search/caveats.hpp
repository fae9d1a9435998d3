// Where a function's region is not what its name suggests.
#pragma once
#include "binary/search/folding.hpp"
#include "binary/search/search.hpp"

namespace perfregion::binary {

struct Caveat {
    const char* kind;    // of its warning
    std::string clause;  // begins "it"
};

class Caveats {
public:
    explicit Caveats(const Object& object) : object_(object), folding_(object) {}

    std::vector<Caveat> of(const Match& match, const Pattern& pattern);

private:
    const Object& object_;
    FoldingCheck folding_;
};

}  // namespace perfregion::binary
