// Finds a region by the address of its name, for names that cannot change.
#pragma once
#include <cstdint>

#include "preload/regions/tree.hpp"

namespace perfregion {

struct Site;

// Whether the name's text lies in a read-only segment of a loaded object, or lasts for ever.
bool is_literal(const char* name);

// Direct-mapped. All zeros is empty, since a parent is never null.
class LiteralCache {
public:
    struct alignas(32) Entry {
        const char* name;
        const Slot* parent;
        Slot* slot;
        const Site* site;  // for a hooked call, whose `name` is a key made of its hook and its return address
    };

    [[gnu::always_inline]] Entry& entry(const Slot* parent, const char* name) {
        const auto key =
            static_cast<uint32_t>(reinterpret_cast<uintptr_t>(parent) + reinterpret_cast<uintptr_t>(name));
        return entries_[key * multiplier_ >> (32 - kIndexBits)];
    }

    void remember(const char* name, Slot& slot, const Site* site = nullptr);
    // Any thread may call this: it only ever causes a miss.
    void forget_all();

private:
    static constexpr unsigned kIndexBits = 9;
    uint32_t multiplier_;
    uint32_t collisions_;
    Entry entries_[1U << kIndexBits];
};

}  // namespace perfregion
