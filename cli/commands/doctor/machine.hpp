// The machine's files in /proc and /sys. Tests stand a tree of their own in for them.
#pragma once
#include <unistd.h>

#include <string>

#include "common/base/files.hpp"
#include "common/base/strings.hpp"
#include "common/settings/settings.hpp"

namespace perfregion {

inline std::string under_root(std::string_view path) {
    return std::string(environment_value("PERFREGION_DOCTOR_ROOT")).append(path);
}

inline bool system_has(std::string_view path) { return access(under_root(path).c_str(), F_OK) == 0; }

inline std::string system_setting(std::string_view path) {
    char buffer[4096];
    return std::string(trimmed(read_small_file(under_root(path).c_str(), buffer)));
}

}  // namespace perfregion
