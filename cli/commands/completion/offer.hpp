// What may stand in the place of a half-typed word.
#pragma once
#include <string>
#include <vector>

namespace perfregion {

struct Suggestion {
    std::string text;
    std::string description = {};
};

struct Offer {
    const char* kind = "words";  // see completion.hpp
    std::string kept = {};       // the start of the word, which the suggestions come after
    std::vector<Suggestion> suggestions = {};
};

}  // namespace perfregion
