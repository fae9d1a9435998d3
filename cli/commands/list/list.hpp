// `perfregion list`.
#pragma once
#include <string>

namespace perfregion {

struct ListOptions {
    std::string pattern;
    bool all = false;
    bool codes = false;
};

inline constexpr const char* kListExamples =
    R"(PATTERN is a part of a name or description, or a glob for the name; case does not matter.

Examples:
  perfregion list
  perfregion list tlb
  perfregion list --all 'L2-*'
  perfregion list --codes cpu/event=0x24,umask=0x3f/)";

// Throws if nothing has such a name.
std::string list_events(const ListOptions& options);

}  // namespace perfregion
