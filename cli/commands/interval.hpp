#pragma once
#include <chrono>
#include <optional>
#include <string_view>

namespace perfregion {

inline constexpr std::chrono::nanoseconds kShortestInterval = std::chrono::microseconds(100);
inline constexpr std::chrono::nanoseconds kLongestInterval = std::chrono::hours(24);

// A number and a unit, such as 100ms or 1.5s. Nothing unless it is within the limits.
std::optional<std::chrono::nanoseconds> parse_interval(std::string_view text);

}  // namespace perfregion
