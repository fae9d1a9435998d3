// Numbers for people to read, whatever the locale. Values are not negative.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace perfregion {

std::string format_count(uint64_t count);         // 1,234,567; from 10^12, 1.23T
std::string format_mean(double mean);             // 0.0123, 6.10, 96, 1,234
std::string format_metric(double value);          // 0.0123, 0.42, -6.10, 1,234; this one may be negative
std::string format_duration(double nanoseconds);  // 12.3 us
std::string format_percent(double share);         // 12.3%; never 0% or 100% for a share that is not

// A duration, or else a count or a mean.
std::string format_amount(double amount, bool is_duration);

// "a, b, c, and 4 more"
std::string listed(const std::vector<std::string>& items, std::string_view separator = ", ",
                   size_t most = SIZE_MAX);

}  // namespace perfregion
