// A count that may be unknown. It is half the size of a std::optional, and a large report has millions.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace perfregion {

class Amount {
public:
    Amount() = default;
    Amount(std::nullopt_t) {}
    Amount(uint64_t value) : stored_(std::min(value, UINT64_MAX - 1) + 1) {}
    Amount(std::optional<uint64_t> value) : Amount(value ? Amount(*value) : Amount()) {}

    explicit operator bool() const { return stored_ != 0; }
    uint64_t operator*() const { return stored_ - 1; }
    uint64_t value_or(uint64_t other) const { return *this ? **this : other; }
    std::optional<uint64_t> optional() const { return *this ? std::optional(**this) : std::nullopt; }
    std::optional<double> number() const { return std::optional<double>(optional()); }

    // What is unknown is the least.
    auto operator<=>(const Amount&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm

private:
    uint64_t stored_ = 0;
};

}  // namespace perfregion
