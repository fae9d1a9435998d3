// Text in a fixed buffer, for code that may not allocate.
#pragma once
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace perfregion {

struct Hex {
    uint64_t value;
};

// Always NUL-terminated. What does not fit is cut off, and overflowed() tells. All zeros is empty.
template <size_t Capacity>
class Text {
public:
    Text() = default;
    template <class... Parts>
    explicit Text(const Parts&... parts) {
        append(parts...);
    }

    template <class... Parts>
    Text& append(const Parts&... parts) {
        (put(parts), ...);
        return *this;
    }

    const char* c_str() const { return chars_; }
    std::string_view view() const { return {chars_, size_}; }
    bool empty() const { return size_ == 0; }
    bool overflowed() const { return overflowed_; }

private:
    void put(char c) {
        if (size_ + 1 < Capacity) {
            chars_[size_++] = c;
        } else {
            overflowed_ = true;
        }
    }
    void put(std::string_view text) {
        for (const char c : text) put(c);
    }
    template <size_t Other>
    void put(const Text<Other>& text) {
        put(text.view());
    }
    void put(Hex number) { put_digits(number.value, 16); }
    template <std::integral Number>
    void put(Number number) {
        auto magnitude = static_cast<uint64_t>(number);
        if constexpr (std::signed_integral<Number>) {
            if (number < 0) {
                put('-');
                magnitude = -magnitude;
            }
        }
        put_digits(magnitude, 10);
    }
    void put_digits(uint64_t number, unsigned base) {
        uint64_t place = 1;
        while (number / place >= base) place *= base;
        for (; place != 0; place /= base) put("0123456789abcdef"[number / place % base]);
    }

    char chars_[Capacity]{};
    uint32_t size_ = 0;
    bool overflowed_ = false;
};

using Path = Text<4096>;
// One line for a person: the cause, and the fix. Empty means that nothing went wrong.
using Problem = Text<640>;

}  // namespace perfregion
