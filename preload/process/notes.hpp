// What became of the patterns, for the manifest.
#pragma once
#include <string_view>

#include "common/base/text.hpp"

namespace perfregion {

void note_matched(std::string_view pattern);
// A file in which they were looked for.
void note_searched(std::string_view path);
// With no launcher to show it, it also goes to standard error.
void note_warning(std::string_view kind, const Problem& message);

// With no launcher there is no manifest before the first measured call. Call this once there is.
void write_kept_notes();

// By any process of the run that has written to the manifest.
bool manifest_has_matched(std::string_view pattern);

}  // namespace perfregion
