// Builds one line of JSON without allocating, for outputs that have millions of them.
#pragma once
#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace perfregion {

class JsonLine {
public:
    JsonLine& operator<<(std::string_view text) {
        std::memcpy(room_for(text.size()), text.data(), text.size());
        size_ += text.size();
        return *this;
    }

    // What is absent is null.
    JsonLine& operator<<(std::optional<uint64_t> number) {
        if (!number) return *this << "null";
        constexpr size_t kMostDigits = 20;
        char* at = room_for(kMostDigits);
        size_ += std::to_chars(at, at + kMostDigits, *number).ptr - at;
        return *this;
    }

    // Valid until the next line is begun.
    std::string_view take() { return {bytes_.data(), std::exchange(size_, 0)}; }

private:
    char* room_for(size_t bytes) {
        if (size_ + bytes > bytes_.size()) bytes_.resize(2 * (size_ + bytes));
        return bytes_.data() + size_;
    }

    std::string bytes_;
    size_t size_ = 0;
};

}  // namespace perfregion
