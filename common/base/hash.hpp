// A quick hash, not for keys that someone may choose to collide.
#pragma once
#include <cstdint>
#include <string_view>

namespace perfregion {

inline constexpr uint64_t kHashFactor = 0x9e3779b97f4a7c15;
inline constexpr uint64_t kHashStart = 0xcbf29ce484222325;
inline uint64_t hash_step(uint64_t hash, uint64_t unit) { return (hash ^ unit) * kHashFactor; }
inline uint64_t hash_text(uint64_t hash, std::string_view text) {
    for (const char c : text) hash = hash_step(hash, static_cast<unsigned char>(c));
    return hash;
}

}  // namespace perfregion
