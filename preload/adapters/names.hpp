// Makes a marker's name of text that is not a C string, or that does not last.
#pragma once
#include <initializer_list>

#include "preload/regions/spelling.hpp"

namespace perfregion {

// The parts joined, in a copy that lasts for ever, also in a forked child. Equal text gives the same address.
// Null if there is no memory. It takes no lock.
const char* lasting_text(std::initializer_list<std::string_view> parts);

inline const char* lasting_name(std::initializer_list<std::string_view> parts, uint32_t traits) {
    return Spelling::name(lasting_text(parts), Spelling::kTerminated, traits | trait::kLasting);
}

const char* copied_name(const char* text, uint64_t length, uint32_t traits);

[[gnu::always_inline]] inline const char* counted_name(const char* text, uint64_t length, uint32_t traits) {
    if (length >= Spelling::kTerminated) [[unlikely]]
        return copied_name(text, length, traits);
    return Spelling::name(text, length, traits);
}

}  // namespace perfregion
