#include "common/values/numbers.hpp"

#include <algorithm>
#include <span>

#include "common/base/strings.hpp"
#include "common/values/words.hpp"

namespace perfregion {
namespace {

struct Unit {
    std::string_view spellings;  // divided by spaces; messages use the first
    uint64_t worth;
};

constexpr Unit kCountUnits[] = {{"k", 1000}, {"M", 1'000'000}, {"G", 1'000'000'000}};
constexpr Unit kRateUnits[] = {{"Hz /s", 1}, {"k kHz", 1000}, {"M MHz", 1'000'000}, {"G GHz", 1'000'000'000}};
constexpr Unit kSizeUnits[] = {{"B iB byte bytes", 1},
                               {"K KB KiB Ki", kKibibyte},
                               {"M MB MiB Mi", kMebibyte},
                               {"G GB GiB Gi", kGibibyte},
                               {"T TB TiB Ti", kGibibyte << 10}};
// Keyboards give the micro sign or the Greek mu, which look the same.
constexpr Unit kTimeUnits[] = {
    {"ns nsec nsecs nanosecond nanoseconds", 1},
    {"us usec usecs microsecond microseconds \u00b5s \u00b5sec \u03bcs \u03bcsec \u039cs", kMicrosecond},
    {"ms msec msecs millisecond milliseconds", 1000 * kMicrosecond},
    {"s sec secs second seconds", kSecond},
    {"min m mins minute minutes", 60 * kSecond},
    {"h hr hrs hour hours", kHour},
    {"d day days", 24 * kHour}};

// What tells one kind of number from another.
struct Quantity {
    std::string_view noun;
    std::string_view examples;
    std::span<const Unit> units;
    uint64_t bare_unit;  // 0: a unit is needed
    bool is_count;       // the others are rounded, unless they are given in their smallest unit
};

struct Written {
    Decimal value;
    bool is_negative = false;
    bool has_lost_digits = false;
    bool may_be_thousands = false;  // as 1.500 is in much of the world
    std::string_view unit;
};

constexpr bool begins_with_figure(std::string_view text) {
    return !text.empty() && text.front() >= '0' && text.front() <= '9';
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

// Returns how many there were. An _ may stand between two.
size_t take_figures(std::string_view& text, bool are_decimals, Written& number) {
    size_t count = 0;
    for (; begins_with_figure(text); ++count) {
        const auto figure = static_cast<uint64_t>(text.front() - '0');
        text.remove_prefix(1);
        if (begins_with_figure(after_chars(text, 1))) take_prefix(text, "_");
        if (are_decimals) --number.value.exponent;
        if (number.value.digits < UINT64_MAX / 10) {
            number.value.digits = number.value.digits * 10 + figure;
        } else {
            ++number.value.exponent;
            number.has_lost_digits |= figure != 0;
        }
    }
    return count;
}

int take_exponent(std::string_view& text) {
    constexpr int kBeyondAnyNumber = 1 << 20;
    std::string_view rest = text;
    if (!take_prefix(rest, "e") && !take_prefix(rest, "E")) return 0;
    const bool is_negative = take_prefix(rest, "-");
    if (!is_negative) take_prefix(rest, "+");
    int exponent = 0;
    while (begins_with_figure(rest)) {
        exponent = std::min(exponent * 10 + (rest.front() - '0'), kBeyondAnyNumber);
        rest.remove_prefix(1);
        text = rest;
    }
    return is_negative ? -exponent : exponent;
}

std::optional<Written> read_written(std::string_view text) {
    Written number;
    text = trimmed(text);
    const bool has_minus = take_prefix(text, "-");
    if (!has_minus) take_prefix(text, "+");
    const size_t figures = take_figures(text, false, number);
    const bool has_whole_part = number.value.digits != 0;
    const size_t decimals = take_prefix(text, ".") ? take_figures(text, true, number) : 0;
    if (figures + decimals == 0) return std::nullopt;
    number.may_be_thousands = has_whole_part && figures <= 3 && decimals == 3 && text.empty();
    number.is_negative = has_minus && number.value.digits != 0;
    number.value.exponent += take_exponent(text);
    // Text that was copied from a document has these before a unit.
    for (const std::string_view no_break_space : {"\u00a0", "\u202f"}) take_prefix(text, no_break_space);
    number.unit = trimmed(text);
    return number;
}

// Why digits that go on after the number cannot be read; otherwise empty.
std::string_view fault_in_digits(const Written& number) {
    if (number.unit.starts_with(',') && begins_with_figure(after_chars(number.unit, 1)))
        return " has a comma, which may mark decimals or thousands; write them as 1.5 and 1500";
    if (begins_with_figure(number.unit)) return " has a space among its digits; write them together";
    return {};
}

struct Scaled {
    uint64_t value;  // to the nearest, and at most UINT64_MAX
    bool is_exact;
};

Scaled scaled_by(const Written& number, uint64_t worth) {
    unsigned __int128 value = static_cast<unsigned __int128>(number.value.digits) * worth;
    bool is_exact = !number.has_lost_digits;
    int exponent = number.value.exponent;
    for (; exponent > 0 && value != 0 && value < UINT64_MAX; --exponent) value *= 10;
    for (; exponent < 0 && value != 0; ++exponent) {
        is_exact = is_exact && value % 10 == 0;
        value = (value + (exponent == -1 ? 5 : 0)) / 10;
    }
    return {value < UINT64_MAX ? static_cast<uint64_t>(value) : UINT64_MAX, is_exact};
}

// 0 for an unknown unit.
uint64_t worth_of(std::string_view unit, const Quantity& quantity) {
    if (unit.empty()) return quantity.bare_unit;
    for (const Unit& known : quantity.units) {
        if (is_among(unit, known.spellings)) return known.worth;
    }
    return 0;
}

Text<32> in_largest_unit(uint64_t value, std::span<const Unit> units) {
    Text<32> text(value);
    for (const Unit& unit : units) {
        if (value != 0 && value % unit.worth == 0)
            text = Text<32>(value / unit.worth, first_chars(unit.spellings, unit.spellings.find(' ')));
    }
    return text;
}

Text<128> description_of(const Quantity& quantity, Bounds bounds) {
    const auto units = quantity.is_count ? std::span<const Unit>() : quantity.units;
    Text<128> text(quantity.noun, " from ", in_largest_unit(bounds.least, units));
    if (bounds.most < INT64_MAX) text.append(" to ", in_largest_unit(bounds.most, units));
    return text;
}

std::optional<uint64_t> parse_quantity(std::string_view text, const Quantity& quantity, Bounds bounds,
                                       Problem& problem) {
    const auto refuse = [&](const auto&... why) {
        problem = Problem(in_quotes(trimmed(text)), why...);
        return std::nullopt;
    };
    const Text<128> wanted = description_of(quantity, bounds);
    const std::optional<Written> number = read_written(text);
    if (!number) return refuse(" is not ", wanted, ", such as ", quantity.examples);
    if (const std::string_view fault = fault_in_digits(*number); !fault.empty()) return refuse(fault);
    const uint64_t worth = worth_of(number->unit, quantity);
    if (worth == 0 && number->unit.empty()) return refuse(" needs a unit, as in ", quantity.examples);
    if (worth == 0)
        return refuse(" has the unknown unit ", in_quotes(number->unit), "; give ", wanted, ", such as ",
                      quantity.examples);
    if (number->may_be_thousands)
        return refuse(" has a point that may mark decimals or thousands; write them as 1.5 and 1500");

    const auto [value, is_exact] = scaled_by(*number, worth);
    const bool must_be_whole = quantity.is_count || (worth == 1 && quantity.bare_unit != 0);
    if (number->is_negative) return refuse(" is negative; give ", wanted);
    if (value > INT64_MAX)
        return refuse(" is too large; give ", wanted, bounds.most < INT64_MAX ? "" : " to 9e18");
    if (must_be_whole && !is_exact) return refuse(" has a fraction; give ", wanted);
    if (value < bounds.least || value > bounds.most) return refuse(" is not ", wanted);
    return value;
}

}  // namespace

std::optional<uint64_t> parse_count(std::string_view text, Bounds bounds, Problem& problem) {
    const std::string_view examples = bounds.most < 10'000 ? "2" : "100, 1e3 or 10k";
    return parse_quantity(text, {"a whole number", examples, kCountUnits, 1, true}, bounds, problem);
}

std::optional<uint64_t> parse_rate(std::string_view text, Bounds bounds, Problem& problem) {
    return parse_quantity(text, {"a whole number", "999 or 4kHz", kRateUnits, 1, true}, bounds, problem);
}

std::optional<uint64_t> parse_size(std::string_view text, uint64_t bare_unit, Bounds bounds,
                                   Problem& problem) {
    return parse_quantity(text, {"a size", "512K, 1.25M or 1G", kSizeUnits, bare_unit, false}, bounds,
                          problem);
}

std::optional<uint64_t> parse_duration(std::string_view text, Bounds bounds, Problem& problem) {
    return parse_quantity(text, {"a time", "500us, 100ms or 1.5s", kTimeUnits, 0, false}, bounds, problem);
}

std::optional<Decimal> parse_percentage(std::string_view text, Problem& problem) {
    const auto refuse = [&](std::string_view why) {
        problem = Problem(in_quotes(trimmed(text)), why);
        return std::nullopt;
    };
    const std::optional<Written> number = read_written(text);
    if (!number) return refuse(" is not a percentage");
    if (const std::string_view fault = fault_in_digits(*number); !fault.empty()) return refuse(fault);
    if (number->unit.empty()) return refuse(" has no %, so it may be a percentage, a ratio or a count");
    if (number->unit != "%") return refuse(" is not a percentage");
    if (number->is_negative) return refuse(" is negative");
    return number->value;
}

}  // namespace perfregion
