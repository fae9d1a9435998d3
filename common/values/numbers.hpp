// Numbers as people write them: 1e3, 10k, 1.25 MB, 100 µs, 2 %. A unit may follow a space, in any case.
// Where one of these gives nothing, `problem` says why.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/base/text.hpp"

namespace perfregion {

inline constexpr uint64_t kKibibyte = uint64_t{1} << 10;
inline constexpr uint64_t kMebibyte = uint64_t{1} << 20;
inline constexpr uint64_t kGibibyte = uint64_t{1} << 30;

inline constexpr uint64_t kMicrosecond = 1000;
inline constexpr uint64_t kSecond = 1'000'000'000;
inline constexpr uint64_t kHour = 3600 * kSecond;

struct Bounds {
    uint64_t least = 0;
    uint64_t most = INT64_MAX;
};

// k, M and G are powers of 1000.
std::optional<uint64_t> parse_count(std::string_view text, Bounds bounds, Problem& problem);
// A count that may end in Hz.
std::optional<uint64_t> parse_rate(std::string_view text, Bounds bounds, Problem& problem);
// In bytes. K, M, G and T are powers of 1024, with or without B or iB. A bare number counts `bare_unit`s.
std::optional<uint64_t> parse_size(std::string_view text, uint64_t bare_unit, Bounds bounds,
                                   Problem& problem);
// In nanoseconds. It needs a unit.
std::optional<uint64_t> parse_duration(std::string_view text, Bounds bounds, Problem& problem);

// `digits` times ten to the `exponent`, since the library may use no floating point.
struct Decimal {
    uint64_t digits = 0;
    int exponent = 0;
};

// The number before the %.
std::optional<Decimal> parse_percentage(std::string_view text, Problem& problem);

}  // namespace perfregion
