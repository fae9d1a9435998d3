// Another tool's library, whose functions ours replace where a program has loaded it.
#pragma once
#include <cstdint>
#include <span>
#include <string_view>

#include "common/settings/settings.hpp"

namespace perfregion {

class Takeover;

struct Tool {
    std::string_view name;
    std::span<const std::string_view> signs;  // a library that defines one of these symbols is the tool's
    bool (*is_wanted)(const Settings& settings);
    void (*take_over)(Takeover& library);
    // If this variable is not set, a sign does not start the library.
    const char* needs = nullptr;
};

extern const Tool likwid_tool;
extern const Tool papi_tool;
extern const Tool openmp_tool;
extern const Tool unwinder_tool;
extern const Tool longjmp_tool;

}  // namespace perfregion
