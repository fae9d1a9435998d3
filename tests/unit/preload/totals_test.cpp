#include "preload/regions/totals.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "tests/unit/catch.hpp"
#include "tests/unit/preload/one_event.hpp"

using namespace perfregion;

namespace {

// One node, and calls that are added to it.
struct NodeUnderTest : OneEvent {
    NodeUnderTest() {
        REQUIRE(totals::tail_bytes(shape) <= sizeof memory.tail);
        totals::initialise(node, shape);
    }

    // The call has lasted from `start` until now.
    totals::Finished call_since(const Snapshot& start) const {
        totals::Finished call{};
        call.ops = 1;
        call.start = start.data();
        call.stop = now.data();
        call.spent_before = kNothingSpent.data();
        call.spent = spent.data();
        call.costs = costs.data();
        call.groups_with_times = 1;
        return call;
    }

    // These return the call's own value.
    int64_t add(const totals::Finished& call) {
        totals::add(node, buckets.empty() ? nullptr : buckets.data(), shape, call, values.data());
        return values[kEventColumn];
    }
    int64_t add_work(uint64_t events, bool has_hardware = true) {
        const Snapshot start = now;
        work(events, has_hardware);
        return add(call_since(start));
    }

    std::pair<int64_t, int64_t> extremes() const {
        const layout::ColumnTotals& column = totals::columns_of(node)[kEventColumn];
        return {column.min[node.calls & 1], column.max[node.calls & 1]};
    }
    void give_histogram() { buckets.assign(size_t{2} * histogram::kBuckets, 0); }
    uint32_t calls_counted_as(int64_t value) const {
        return buckets[histogram::kBuckets + histogram::bucket_of(value)];
    }

    static constexpr std::array<uint64_t, 2> kNothingSpent{};
    struct alignas(layout::kAlignment) {
        layout::NodeRecord node;
        uint64_t tail[64];
    } memory{};
    layout::NodeRecord& node = memory.node;
    std::array<uint64_t, 2> spent{};
    std::array<Cost, 2> costs{};
    std::array<int64_t, 2> values{};
    std::vector<uint32_t> buckets;
};

using Extremes = std::pair<int64_t, int64_t>;

}  // namespace

TEST_CASE_METHOD(NodeUnderTest, "a call is what was counted, less its bracket and the markers inside it") {
    costs[kEventColumn].overhead = 40;
    CHECK(add_work(140) == 100);
    CHECK(add_work(38) == -2);
    spent[kEventColumn] = 260;
    CHECK(add_work(1000) == 700);
    CHECK((node.calls == 3 && node.ops[1] == 3));
    CHECK(total_of(node) == 798);
    CHECK(total_of(node, layout::kTimeColumn) == 11780);
    CHECK(extremes() == Extremes{-2, 700});
    CHECK(totals::last_value<true>(node, shape, kEventColumn) == 700);
}

TEST_CASE_METHOD(NodeUnderTest, "a counter may wrap within a call") {
    now.fill(UINT64_MAX - 5);
    CHECK(add_work(100) == 100);
}

TEST_CASE_METHOD(NodeUnderTest,
                 "a process that dies before a call is counted leaves the totals of the others") {
    for (int64_t calls = 1; calls <= 4; ++calls) {
        add_work(100);
        add_work(7);
        --node.calls;  // the update's last instruction
        CHECK(total_of(node) == 100 * calls);
        CHECK(extremes() == Extremes{100, 100});
        CHECK(node.ops[node.calls & 1] == node.calls);
    }
}

TEST_CASE_METHOD(NodeUnderTest, "a call without the hardware has a time and no count") {
    add_work(100);
    CHECK(add_work(50, false) == totals::kNotCounted);
    CHECK(values[layout::kTimeColumn] == 500);
    CHECK(totals::last_value<true>(node, shape, kEventColumn) == totals::kNotCounted);
    const layout::GroupTotals& times = totals::groups_of(node, shape)[0];
    CHECK((times.enabled[0] == 1500 && times.running[0] == 1000 && times.timed_calls[0] == 2));
}

TEST_CASE_METHOD(NodeUnderTest, "a missed call adds only its time") {
    const Snapshot start = now;
    work(100);
    totals::Finished call = call_since(start);
    call.missed = true;
    CHECK(add(call) == totals::kNotCounted);
    CHECK((total_of(node) == 0 && total_of(node, layout::kTimeColumn) == 1000 && node.missed_calls == 1));
    CHECK(extremes() == Extremes{INT64_MAX, INT64_MIN});
}

TEST_CASE_METHOD(NodeUnderTest, "a call with a baseline replaces those that lay within it") {
    add_work(5);
    const Snapshot start = now;
    std::vector<uint64_t> baseline(totals::baseline_words(shape));
    totals::save_baseline(node, shape, baseline.data());
    add_work(30);
    work(70);
    totals::Finished call = call_since(start);
    call.baseline = baseline.data();
    CHECK(add(call) == 100);
    CHECK((node.calls == 3 && total_of(node) == 105));
    CHECK(totals::groups_of(node, shape)[0].enabled[1] == 1050);
}

TEST_CASE_METHOD(NodeUnderTest, "the first values move into the histogram") {
    for (uint32_t call = 0; call < layout::kEarlyValues; ++call) add_work(call < 3 ? 10 : 1000);
    give_histogram();
    totals::move_early_values(node, shape, buckets.data());
    add_work(10);
    CHECK((calls_counted_as(10) == 4 && calls_counted_as(1000) == layout::kEarlyValues - 3));
    CHECK(std::accumulate(buckets.begin(), buckets.end(), 0U) == 2 * node.calls);
}

TEST_CASE_METHOD(NodeUnderTest, "a cleared node begins anew, from either bank") {
    give_histogram();
    for (const int calls : {1, 2}) {
        for (int call = 0; call < calls; ++call) add_work(1000);
        totals::clear(node, buckets.data(), shape);
        CHECK((node.calls == 0 && total_of(node) == 0 && calls_counted_as(1000) == 0));
        add_work(7);
        CHECK((total_of(node) == 7 && extremes() == Extremes{7, 7} && node.ops[1] == 1));
    }
}

TEST_CASE("the fast path's update gives the totals that the slow path does") {
    NodeUnderTest slow;
    NodeUnderTest fast;
    slow.costs[kEventColumn].overhead = 40;
    slow.give_histogram();
    fast.give_histogram();
    for (const uint64_t events : {140, 39, 1 << 20, 40}) {
        slow.add_work(events);
        const totals::Update update(fast.node, 1);
        update.add_column(layout::kTimeColumn, fast.buckets.data(), 10 * events, 0, [](size_t, int64_t) {});
        update.add_column(kEventColumn, fast.buckets.data(), events, 40, [](size_t, int64_t) {});
        update.commit();
        CHECK((total_of(fast.node) == total_of(slow.node) && fast.extremes() == slow.extremes()));
    }
    CHECK(std::ranges::equal(fast.buckets, slow.buckets));
}
