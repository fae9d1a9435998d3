// Gives counters to events as x86 Linux does: the most constrained first, and a fixed counter where one fits.
#pragma once
#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "tests/steppmu/design.hpp"

inline CounterSet taken_by(const Constraint& constraint, int counter) {
    return CounterSet{constraint.takes_a_pair ? 3U : 1U} << counter;
}

inline std::optional<int> free_counter(const Design& design, const Constraint& constraint, CounterSet free,
                                       uint64_t first_tried) {
    const CounterSet usable = constraint.counters & free;
    if (usable & ~kAnyGeneral) return std::countr_zero(usable & ~kAnyGeneral);
    for (int tried = 0; tried < design.general; ++tried) {
        const auto counter = static_cast<int>((first_tried + tried) % design.general);
        if ((usable >> counter & 1) && (taken_by(constraint, counter) & ~free) == 0) return counter;
    }
    return std::nullopt;
}

// The counter of each code; nothing if they do not all fit.
inline std::optional<std::vector<int>> assign_counters(const Design& design,
                                                       const std::vector<uint64_t>& codes,
                                                       uint64_t first_tried = 0) {
    if (std::ssize(codes) > design.most_events) return std::nullopt;
    CounterSet free = design.counters();
    const auto choices = [&](size_t at) {
        return std::popcount(design.constraint_on(codes[at]).counters & free);
    };
    std::vector<size_t> order(codes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, choices);

    std::vector<int> counters(codes.size());
    for (const size_t at : order) {
        const Constraint constraint = design.constraint_on(codes[at]);
        const auto counter = free_counter(design, constraint, free, first_tried);
        if (!counter) return std::nullopt;
        counters[at] = *counter;
        free &= ~taken_by(constraint, *counter);
    }
    return counters;
}

// rdpmc numbers the fixed counters from here.
inline constexpr int kRdpmcFixed = 1 << 30;

inline int rdpmc_number(int counter) {
    return counter < kFirstFixed ? counter : kRdpmcFixed + (counter - kFirstFixed);
}

inline bool has_counter(const Design& design, uint32_t number) {
    const uint32_t index = number & ~kRdpmcFixed;
    if (index >= kFirstFixed) return false;
    return design.counters() >> (index == number ? index : kFirstFixed + index) & 1;
}
