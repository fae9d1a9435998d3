// A loader that cannot load the library complains on the program's standard error. So a program that is
// bound to meet that is started without us, and the report is told. All of this is safe after vfork.
#pragma once

namespace perfregion {

enum class Search { no, in_path };

// The entry of `environment` that preloads the library, if `program` cannot load it. Else null.
const char* useless_preload(const char* program, Search search, char* const* environment);

// Copies that entry without the library. `copy` is as long as the entry with its NUL.
void copy_without_library(const char* entry, char* copy);

}  // namespace perfregion
