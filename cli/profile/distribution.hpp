// The per-call values of one event in one region, from any number of threads.
#pragma once
#include <cstdint>
#include <optional>
#include <vector>

namespace perfregion {

class Distribution {
public:
    void add(uint64_t value, uint64_t calls);
    void add(const Distribution& other);

    // Interpolates between the two calls nearest to the rank. `fraction` is from 0 to 1.
    std::optional<uint64_t> percentile(double fraction) const;

    // Keeps only the median and the 99th percentile, and gives up the memory of all else.
    void shrink();

    struct Point {
        uint64_t value;
        uint64_t calls;
    };
    // In no order; a value may come more than once.
    const std::vector<Point>& points() const { return points_; }

private:
    static void merge_equal_values(std::vector<Point>& points);

    std::vector<Point> points_;
};

}  // namespace perfregion
