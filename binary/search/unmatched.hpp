// Why patterns matched nothing, and what to try.
#pragma once
#include "binary/search/inlining.hpp"
#include "binary/search/search.hpp"

namespace perfregion::binary {

struct SearchedFile {
    std::string path;  // opens it
    std::string name;  // what it is known by
    // For the program that the user most likely meant: what the advice calls it. Otherwise empty.
    std::string title = {};
};

// For each pattern one line. Give it all files that were
// loaded, whether or not a pattern admits them.
std::vector<std::string> explain_unmatched(std::span<const Pattern> patterns,
                                           std::span<const SearchedFile> files);

}  // namespace perfregion::binary
