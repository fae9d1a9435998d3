// How many calls had each range of values.
#pragma once
#include <cstdint>
#include <vector>

namespace perfregion {

// One bin for each value where there are few, and otherwise bins that grow by a constant factor.
class Bins {
public:
    struct Bin {
        uint64_t low = 0;
        uint64_t high = 0;  // inclusive
        uint64_t calls = 0;
    };

    // `least_factor` keeps them from being finer than the values are known.
    Bins(uint64_t min, uint64_t max, double least_factor);
    // A value outside the range goes to the nearest bin.
    void add(uint64_t value, uint64_t calls);
    const std::vector<Bin>& bins() const { return bins_; }

private:
    std::vector<Bin> bins_;
};

}  // namespace perfregion
