// Finds a region's child by one word: the address of a literal name, or a hook and its return address.
//
// Each region has a table of its own, with a multiplier under which no two of its keys collide. So a look-up
// is one probe, and a warm marker never takes the slow path because of another.
#pragma once
#include <cstddef>
#include <cstdint>

#include "preload/support/memory.hpp"

namespace perfregion {

struct Site;
struct Slot;

struct Child {
    uint64_t key;  // with its thread's salt; 0 for none
    Slot* slot;
    const Site* site;  // of a hooked call
    uint64_t unused;   // makes the size a power of two
};

// Tables that were outgrown, one of each size. All zeros has none.
struct SpareTables {
    static constexpr unsigned kMaxBits = 12;
    Child* by_bits[kMaxBits + 1];
    uint64_t taken[(1U << kMaxBits) / 64];  // scratch, kept off the program's stack
};

class ChildTable {
public:
    [[gnu::always_inline]] const Child& probe(uint64_t key) const {
        return entries_[key * multiplier_ >> shift_];
    }

    // Entries with another salt are dropped. Past about a hundred, a new one may displace an old one.
    void remember(const Child& child, uint64_t salt, SpareTables& spares, Arena& arena);

private:
    static constexpr Child kNone{};

    size_t size() const { return size_t{1} << (64 - shift_); }
    bool separates(uint64_t multiplier, unsigned bits, uint64_t new_key, uint64_t* taken) const;
    bool rebuild(uint64_t multiplier, unsigned bits, SpareTables& spares, Arena& arena);
    void make_room(uint64_t key, SpareTables& spares, Arena& arena);

    // With this multiplier, every key finds the one empty entry.
    Child* entries_ = const_cast<Child*>(&kNone);
    uint64_t multiplier_ = 0;
    uint64_t salt_ = 0;
    uint32_t shift_ = 63;
    bool is_crowded_ = false;
};

}  // namespace perfregion
