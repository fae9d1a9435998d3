#include "cli/commands/interval.hpp"

#include <charconv>
#include <cmath>
#include <utility>

namespace perfregion {

std::optional<std::chrono::nanoseconds> parse_interval(std::string_view text) {
    constexpr std::pair<std::string_view, double> kUnits[] = {
        {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    double number = 0;
    const char* end = text.data() + text.size();
    const char* unit = std::from_chars(text.data(), end, number, std::chars_format::fixed).ptr;
    for (const auto& [name, nanoseconds] : kUnits) {
        const std::chrono::duration<double, std::nano> interval(std::round(number * nanoseconds));
        if (name == std::string_view(unit, end) && std::isfinite(number) && interval >= kShortestInterval &&
            interval <= kLongestInterval)
            return std::chrono::duration_cast<std::chrono::nanoseconds>(interval);
    }
    return std::nullopt;
}

}  // namespace perfregion
