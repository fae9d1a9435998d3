// What the user asked for, as it reaches the library: through the environment.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/base/text.hpp"
#include "common/recording/layout.hpp"

namespace perfregion {

using layout::Mode;

namespace variable {
inline constexpr const char* kEvents = "PERFREGION_EVENTS";
inline constexpr const char* kMode = "PERFREGION_MODE";
inline constexpr const char* kOutput = "PERFREGION_OUTPUT";
// Not a setting: it ties the processes of one run together. See recording/run.hpp.
inline constexpr const char* kRun = "PERFREGION_RUN";
// Where the PMUs are described, in place of /sys/bus/event_source/devices.
inline constexpr const char* kSysfs = "PERFREGION_SYSFS";
}  // namespace variable

inline constexpr const char* kDefaultOutput = "perfregion-out";

struct Settings {
    std::string_view events;  // empty: the defaults
    Mode mode = Mode::automatic;
    std::string_view output = kDefaultOutput;
};

// Reads `environ` itself, since a program may bring its own getenv. Empty if unset.
std::string_view environment_value(std::string_view name);

// A bad value keeps its default, and the first one is described in `problem`.
Settings settings_from_environment(Problem& problem);

std::optional<Mode> parse_mode(std::string_view text, Problem& problem);
const char* name_of(Mode mode);

}  // namespace perfregion
