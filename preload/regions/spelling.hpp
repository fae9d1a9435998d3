// A marker's name is one word. For C it is the text's address. Other callers need a length, or other rules
// of nesting, and put those into the bits that no address has; the fast path compares the word either way.
#pragma once
#include <perfregion.h>

#include <cstdint>
#include <string_view>

#include "common/arch/arch.hpp"
#include "common/recording/layout.hpp"

namespace perfregion {

namespace trait {
inline constexpr uint32_t kScoped = PERFREGION_NAME_SCOPED;
inline constexpr uint32_t kLasting = PERFREGION_NAME_LASTING;
inline constexpr uint32_t kPadded = 4;      // blanks at the end are not part of the text
inline constexpr uint32_t kMayOverlap = 8;  // crossing another region is no mistake
inline constexpr uint32_t kAll = 15;
}  // namespace trait

class Spelling {
public:
    // In place of a length: the text ends at a NUL.
    static constexpr uint64_t kTerminated = 2047;

    // `length` is at most kTerminated.
    [[gnu::always_inline]] static const char* name(const char* text, uint64_t length, uint32_t traits) {
        const uint64_t tag = length << kTraitBits | traits;
        const uint64_t spread = (tag & kBelowFlag) | kFlag | (tag & ~kBelowFlag) << 1;
        return reinterpret_cast<const char*>(reinterpret_cast<uintptr_t>(text) | spread << kAddressBits);
    }

    explicit Spelling(const char* name) : address_(name) {
        const auto word = reinterpret_cast<uintptr_t>(name);
        const uint64_t spread = word >> kAddressBits;
        if ((spread & kFlag) == 0) return;
        const uint64_t tag = (spread & kBelowFlag) | (spread >> 1 & ~kBelowFlag);
        address_ = reinterpret_cast<const char*>(word & ((1UL << kAddressBits) - 1));
        length_ = tag >> kTraitBits;
        traits_ = tag & trait::kAll;
        is_plain_ = false;
    }

    const char* address() const { return address_; }
    bool is_plain() const { return is_plain_; }
    bool has(uint32_t trait) const { return (traits_ & trait) != 0; }

    // Cut off just past the limit for names.
    std::string_view text() const {
        const size_t most = length_ == kTerminated ? layout::kMaxNameBytes + 1 : length_;
        size_t size = 0;
        while (size < most && address_[size] != '\0') ++size;
        while (has(trait::kPadded) && size != 0 && address_[size - 1] == ' ') --size;
        return {address_, size};
    }

private:
    static constexpr unsigned kAddressBits = 48;
    static constexpr unsigned kTraitBits = 4;
    static constexpr uint64_t kFlag = 1U << (arch::kKernelAddressBit - kAddressBits);
    static constexpr uint64_t kBelowFlag = kFlag - 1;

    const char* address_;
    uint64_t length_ = kTerminated;
    uint32_t traits_ = 0;
    bool is_plain_ = true;
};

}  // namespace perfregion
