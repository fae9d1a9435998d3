// A hash table of items that carry their own `hash` and `next`. All zeros is empty.
#pragma once
#include <cstddef>
#include <cstdint>

#include "preload/support/memory.hpp"

namespace perfregion {

template <class Item>
class Table {
public:
    template <class Matches>
    Item* find(uint64_t hash, Matches matches) const {
        if (size_ == 0) return nullptr;
        Item* item = bucket(hash);
        while (item != nullptr && !(item->hash == hash && matches(*item))) item = item->next;
        return item;
    }

    bool insert(Item& item, Arena& arena) {
        if (count_ == size_ && !grow(arena)) return false;
        link(item);
        ++count_;
        return true;
    }

private:
    // The high bits of a multiplicative hash are the good ones.
    Item*& bucket(uint64_t hash) const { return buckets_[(hash >> 32) & (size_ - 1)]; }

    void link(Item& item) {
        item.next = bucket(item.hash);
        bucket(item.hash) = &item;
    }

    bool grow(Arena& arena) {
        const Table old = *this;
        const size_t size = size_ == 0 ? 64 : 4 * size_;
        auto** buckets = arena.make_array<Item*>(size);
        if (buckets == nullptr) return false;
        buckets_ = buckets;
        size_ = size;
        for (size_t i = 0; i < old.size_; ++i) {
            for (Item *item = old.buckets_[i], *next = nullptr; item != nullptr; item = next) {
                next = item->next;
                link(*item);
            }
        }
        return true;
    }

    Item** buckets_;
    size_t size_;
    size_t count_;
};

}  // namespace perfregion
