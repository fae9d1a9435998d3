#include "preload/regions/children.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "common/base/hash.hpp"

namespace perfregion {

bool ChildTable::separates(uint64_t multiplier, unsigned bits, uint64_t new_key, uint64_t* taken) const {
    std::fill_n(taken, ((1U << bits) + 63) / 64, 0);
    const auto take = [&](uint64_t key) {
        const uint64_t index = key * multiplier >> (64 - bits);
        const uint64_t bit = 1UL << index % 64;
        return (std::exchange(taken[index / 64], taken[index / 64] | bit) & bit) == 0;
    };
    return take(new_key) && std::ranges::all_of(std::span(entries_, size()), [&](const Child& child) {
               return child.key == 0 || take(child.key);
           });
}

bool ChildTable::rebuild(uint64_t multiplier, unsigned bits, SpareTables& spares, Arena& arena) {
    Child* fresh = std::exchange(spares.by_bits[bits], nullptr);
    if (fresh == nullptr) fresh = arena.make_array<Child>(size_t{1} << bits);
    if (fresh == nullptr) return false;
    if (multiplier_ != 0) {
        for (Child& child : std::span(entries_, size())) {
            if (child.key != 0) fresh[child.key * multiplier >> (64 - bits)] = child;
            child.key = 0;
        }
        spares.by_bits[64 - shift_] = entries_;
    }
    entries_ = fresh;
    multiplier_ = multiplier;
    shift_ = 64 - bits;
    return true;
}

void ChildTable::make_room(uint64_t key, SpareTables& spares, Arena& arena) {
    constexpr unsigned kTriesOfOneSize = 8;
    uint64_t multiplier = multiplier_;
    for (unsigned bits = 64 - shift_; bits <= SpareTables::kMaxBits; ++bits) {
        for (unsigned attempt = 0; attempt < kTriesOfOneSize; ++attempt) {
            multiplier = hash_step(multiplier, multiplier >> 32) | 1;
            if (separates(multiplier, bits, key, spares.taken) && rebuild(multiplier, bits, spares, arena))
                return;
        }
    }
    is_crowded_ = true;
}

void ChildTable::remember(const Child& child, uint64_t salt, SpareTables& spares, Arena& arena) {
    if (multiplier_ == 0 && !rebuild(kHashFactor, 1, spares, arena)) return;
    if (std::exchange(salt_, salt) != salt) {
        for (Child& old : std::span(entries_, size())) old.key = 0;
        is_crowded_ = false;
    }
    const uint64_t occupant = probe(child.key).key;
    if (occupant != 0 && occupant != child.key && !is_crowded_) make_room(child.key, spares, arena);
    const_cast<Child&>(probe(child.key)) = child;
}

}  // namespace perfregion
