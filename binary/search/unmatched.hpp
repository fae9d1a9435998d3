// Why patterns matched nothing, and what to try.
#pragma once
#include "binary/search/inlining.hpp"
#include "binary/search/search.hpp"

namespace perfregion::binary {

struct SearchedFile {
    std::string path;  // opens it
    std::string name;  // what it is known by
    bool is_program;   // the one that the user most likely meant, of which the advice speaks
};

// For each pattern one line, which begins "no function matches 'PATTERN'". Give it all files that were
// loaded, whether or not a pattern admits them.
std::vector<std::string> explain_unmatched(std::span<const Pattern> patterns,
                                           std::span<const SearchedFile> files);

}  // namespace perfregion::binary
