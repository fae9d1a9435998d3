// A region's last call. The fast path only notes which node it went to, since the node's two banks differ
// by just that call. The slow path also adds calls that are not ordinary, so it keeps the values apart.
#pragma once
#include <algorithm>
#include <cstdint>

#include "preload/regions/totals.hpp"
#include "preload/regions/tree.hpp"

namespace perfregion {

template <bool Thorough = true>
[[gnu::always_inline]] inline int64_t last_value(const Name& name, const Shape& shape, uint32_t column) {
    if (name.last == nullptr) return totals::kNotCounted;
    const bool kept = name.last == name.kept_for && name.last->calls == name.kept_at_calls;
    return kept ? name.kept[column] : totals::last_value<Thorough>(*name.last, shape, column);
}

// Holds a name's last call while the slow path adds to one of its nodes.
class KeptLast {
public:
    KeptLast(Name& name, const Shape& shape) : name_(name), columns_(shape.columns) {
        for (uint32_t c = 0; c < columns_; ++c) name.kept[c] = last_value(name, shape, c);
    }
    KeptLast(const KeptLast&) = delete;
    KeptLast& operator=(const KeptLast&) = delete;
    ~KeptLast() {
        name_.kept_for = name_.last;
        if (name_.last != nullptr) name_.kept_at_calls = name_.last->calls;
    }

    void replace(layout::NodeRecord& node, const int64_t* values) const {
        name_.last = &node;
        std::copy_n(values, columns_, name_.kept);
    }

private:
    Name& name_;
    uint32_t columns_;
};

// Finds what region_last() asks for by the addresses of two literals. All zeros is empty.
class LastCache {
public:
    struct Entry {
        const char* region;
        const char* event;
        const Name* name;
        uint32_t column;
    };

    [[gnu::always_inline]] const Entry* find(const char* region, const char* event) const {
#pragma GCC unroll 2
        for (const Entry& entry : set_of(region, event)) {
            if (entry.region == region && entry.event == event) return &entry;
        }
        return nullptr;
    }

    void remember(const Entry& entry) {
        Set& set = const_cast<Set&>(set_of(entry.region, entry.event));
        std::shift_right(std::begin(set), std::end(set), 1);
        set[0] = entry;
    }

    // Any thread may call this: it only ever causes a miss.
    void forget_all() {
        for (Set& set : sets_) {
            for (Entry& entry : set) __atomic_store_n(&entry.region, nullptr, __ATOMIC_RELAXED);
        }
    }

private:
    using Set = Entry[2];
    static constexpr unsigned kIndexBits = 5;

    [[gnu::always_inline]] const Set& set_of(const char* region, const char* event) const {
        return sets_[hash_step(reinterpret_cast<uintptr_t>(region), reinterpret_cast<uintptr_t>(event)
                                                                        << 16) >>
                     (64 - kIndexBits)];
    }

    Set sets_[1U << kIndexBits];
};

}  // namespace perfregion
