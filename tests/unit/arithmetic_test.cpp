#include <algorithm>
#include <random>

#include "cli/profile/distribution.hpp"
#include "cli/profile/scaling.hpp"
#include "cli/profile/uncertainty.hpp"
#include "common/recording/histogram.hpp"
#include "tests/unit/catch.hpp"

using namespace perfregion;

namespace {

// Every magnitude is as likely as any other.
int64_t any_magnitude(std::mt19937_64& random) {
    const uint64_t shift = 2 + random() % 62;
    return static_cast<int64_t>(random() >> shift);
}

}  // namespace

TEST_CASE("a value lies in its bucket, which is at most an eighth as wide as its values") {
    std::mt19937_64 random(1);
    for (int64_t i = 0; i < 5000; ++i) {
        const int64_t value = i < 100 ? i : any_magnitude(random);
        const histogram::Range range = histogram::range_of(histogram::bucket_of(value));
        REQUIRE(range.low <= static_cast<uint64_t>(value));
        REQUIRE(static_cast<uint64_t>(value) <= range.high);
        REQUIRE(range.high - range.low <= range.low / 8);
    }
}

TEST_CASE("buckets keep the order of their values, and negative values count as 0") {
    std::mt19937_64 random(2);
    for (int i = 0; i < 5000; ++i) {
        const int64_t a = any_magnitude(random);
        const int64_t b = any_magnitude(random);
        REQUIRE(histogram::bucket_of(std::min(a, b)) <= histogram::bucket_of(std::max(a, b)));
        const uint64_t negative = histogram::bucket_of(-1 - a);
        REQUIRE(negative < histogram::kBuckets);
        REQUIRE(histogram::range_of(negative).high == 0);
    }
}

TEST_CASE("percentiles are those of the sorted calls") {
    std::mt19937_64 random(3);
    for (int trial = 0; trial < 300; ++trial) {
        Distribution distribution;
        std::vector<uint64_t> calls;
        for (uint64_t left = 1 + random() % 60; left > 0; --left) {
            const uint64_t value = 2 * (random() % 40);
            const uint64_t count = 1 + random() % 3;
            distribution.add(value, count);
            calls.insert(calls.end(), count, value);
        }
        std::sort(calls.begin(), calls.end());
        REQUIRE(distribution.percentile(0) == calls.front());
        REQUIRE(distribution.percentile(0.5) ==
                (calls[(calls.size() - 1) / 2] + calls[calls.size() / 2]) / 2);
        REQUIRE(distribution.percentile(1) == calls.back());
    }
    REQUIRE_FALSE(Distribution().percentile(0.5));
}

TEST_CASE("ticks become nanoseconds without overflow") {
    std::mt19937_64 random(4);
    for (int i = 0; i < 2000; ++i) {
        const int64_t nanoseconds = any_magnitude(random) / 4;
        const layout::ClockRate three_gigahertz{3'000'000'000'000, 1'000'000'000'000};
        REQUIRE(converted(3 * nanoseconds + 1, three_gigahertz) == nanoseconds);
        REQUIRE(converted(-3 * nanoseconds - 2, three_gigahertz) == -nanoseconds - 1);
    }
    REQUIRE(converted(INT64_MAX, {1, UINT64_MAX}) == INT64_MAX);
}

TEST_CASE("the running share weighs untimed calls as whole, and adds core types up") {
    using Groups = std::vector<recorded::GroupTimes>;
    CHECK(running_of(1, Groups{{0, 0, 0}}, 5).share == 1);
    CHECK(running_of(1, Groups{{100, 25, 4}}, 4).share == 0.25);
    CHECK(running_of(1, Groups{{100, 50, 2}}, 4).share == 0.75);
    CHECK(running_of(1, Groups{{100, 0, 4}}, 4).share == 0);
    CHECK(running_of(1, Groups{{100, 99, 4}}, 4).share == 0.99);
    CHECK(running_of(2, Groups{{100, 25, 4}, {100, 100, 4}}, 4).share == 1);
    CHECK(running_of(3, Groups{{100, 29, 4}, {100, 70, 4}}, 4).share == 1);
    CHECK(running_of(3, Groups{{100, 25, 4}, {100, 25, 4}}, 4).share == 0.5);
}

TEST_CASE("uncertainty follows the event's nature") {
    const auto of_10_around_5 = [](layout::Nature nature, layout::Mode mode = layout::Mode::rdpmc) {
        const layout::OriginCalibration costs{40, 2, 300, 2, 0};
        return own_uncertainty(nature, mode, costs, 10) + nested_uncertainty(nature, mode, costs, {5, 0});
    };
    CHECK(of_10_around_5(layout::Nature::retired) == 15 * 6);
    CHECK(of_10_around_5(layout::Nature::kernel) == 15 * 2);
    CHECK(of_10_around_5(layout::Nature::cycles) == 10 * 22 + 5 * 152);
    CHECK(of_10_around_5(layout::Nature::other) == 15 * 3);
    CHECK(of_10_around_5(layout::Nature::other, layout::Mode::read) == 15 * 18);
    CHECK(of_10_around_5(layout::Nature::other, layout::Mode::ioctl) == 15 * 18);
    CHECK(estimate_uncertainty(1000, {0.5, 99 * 4e6}) == Approx(100));
}

TEST_CASE("verdicts change at 5% and 50%") {
    CHECK(verdict_of(0, 0) == Verdict::good);
    CHECK(verdict_of(100, 5) == Verdict::good);
    CHECK(verdict_of(99, 5) == Verdict::noisy);
    CHECK(verdict_of(100, 50) == Verdict::noisy);
    CHECK(verdict_of(99, 50) == Verdict::too_small);
    CHECK(verdict_of(0, 1) == Verdict::too_small);
}
