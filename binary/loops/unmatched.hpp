// Why patterns named no loop, and what to try.
#pragma once
#include "binary/loops/pattern.hpp"
#include "binary/search/unmatched.hpp"

namespace perfregion::binary {

// For each pattern one line. Give it all files that were loaded, whether or not a pattern admits them.
std::vector<std::string> explain_unmatched_loops(std::span<const LoopPattern> patterns,
                                                 std::span<const SearchedFile> files);

}  // namespace perfregion::binary
