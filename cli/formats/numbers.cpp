#include "cli/formats/numbers.hpp"

#include <fmt/format.h>

#include <cmath>
#include <span>

#include "cli/profile/saturating.hpp"

namespace perfregion {
namespace {

std::string three_digits(double value) {
    return fmt::format("{:.{}f}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

// Each unit is a thousand of the one before.
std::string in_units(double value, std::span<const char* const> units) {
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
    return three_digits(value) + units[unit];
}

}  // namespace

std::string format_count(uint64_t count) {
    constexpr uint64_t kTrillion = 1'000'000'000'000;
    constexpr const char* kUnits[] = {"T", "P", "E"};
    if (count >= kTrillion) return in_units(static_cast<double>(count) / kTrillion, kUnits);
    std::string digits = std::to_string(count);
    for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
    return digits;
}

std::string format_mean(double mean) {
    if (mean >= 99.95 || mean == std::floor(mean)) return format_count(at_least_zero(rounded(mean)));
    if (mean >= 0.1) return three_digits(mean);
    return mean >= 0.0001 ? fmt::format("{:.4f}", mean) : "<0.0001";
}

std::string format_metric(double value) {
    const double size = std::abs(value);
    if (size >= 1e18 || (size != 0 && size < 0.0001)) return fmt::format("{:.2e}", value);
    return (value < 0 ? "-" : "") + (size >= 0.1 && size < 99.95 ? three_digits(size) : format_mean(size));
}

std::string format_duration(double nanoseconds) {
    constexpr const char* kUnits[] = {" ns", " us", " ms", " s"};
    return nanoseconds < 999.5 ? format_mean(nanoseconds) + kUnits[0] : in_units(nanoseconds, kUnits);
}

std::string format_amount(double amount, bool is_duration) {
    return is_duration ? format_duration(amount) : format_mean(amount);
}

std::string listed(const std::vector<std::string>& items, std::string_view separator, size_t most) {
    std::string text;
    for (size_t i = 0; i < std::min(most, items.size()); ++i)
        text.append(i == 0 ? "" : separator).append(items[i]);
    return items.size() > most ? fmt::format("{}{}and {} more", text, separator, items.size() - most) : text;
}

std::string format_percent(double share) {
    if (share > 0 && share < 0.0005) return "<0.1%";
    if (share >= 0.9995 && share < 1) return ">99.9%";
    return fmt::format("{:.{}f}%", 100 * share, share >= 1 || share == 0 ? 0 : 1);
}

}  // namespace perfregion
