#include <algorithm>
#include <numeric>
#include <random>

#include "cli/recording/call_log.hpp"
#include "cli/report/series/bins.hpp"
#include "cli/report/series/summary.hpp"
#include "tests/unit/catch.hpp"

namespace perfregion {
namespace {

uint64_t of_any_size(std::mt19937_64& random) {
    const uint64_t bits = random();
    return bits >> random() % 64;
}

SeriesSummary series_summary_of(std::vector<uint64_t> values, size_t points = 4) {
    return summarize_values(std::move(values), points).value_or(SeriesSummary{});
}

TEST_CASE("a call log gives back every call, in the order of their starts") {
    std::mt19937_64 random(1);
    std::vector<recorded::Call> calls(3000);
    recorded::CallLog log;
    for (recorded::Call& call : calls) {
        call = {of_any_size(random), log.size(), of_any_size(random), random() >> (64 - layout::kMaxColumns)};
        for (size_t column = 0; column < layout::kMaxColumns; ++column)
            if ((call.counted >> column & 1) != 0) call.values[column] = of_any_size(random);
        log.append(call);
    }
    log.sort_by_start();
    std::ranges::reverse(calls);
    std::ranges::stable_sort(calls, {}, &recorded::Call::start_ticks);

    recorded::CallLog::Cursor cursor(log);
    recorded::Call read;
    for (const recorded::Call& call : calls) {
        read.values = {};
        REQUIRE(cursor.next(read));
        REQUIRE((read.start_ticks == call.start_ticks && read.end_order == call.end_order &&
                 read.ops == call.ops && read.counted == call.counted && read.values == call.values));
    }
    CHECK_FALSE(cursor.next(read));
}

TEST_CASE("a series has exact percentiles and points") {
    std::vector<uint64_t> values(1000);
    std::iota(values.begin(), values.end(), 1);
    const SeriesSummary summary = series_summary_of(values);
    CHECK(summary.median == 501);
    CHECK(summary.p99 == 990);
    REQUIRE(summary.points.size() == 4);
    CHECK((summary.points[1].min == 251 && summary.points[1].max == 500 && summary.points[1].mean == 375.5));
    CHECK(series_summary_of({7}).p99 == 7);
    CHECK(series_summary_of({7, 9}).points.size() == 2);
    CHECK_FALSE(summarize_values({}, 4));
}

TEST_CASE("a first call is cold only if it stands out") {
    CHECK(series_summary_of({50, 10, 11, 9}).cold.value_or(ColdStart{}).ratio == 5.0);
    const ColdStart from_nothing = series_summary_of({5, 0, 0, 0}).cold.value_or(ColdStart{});
    CHECK((from_nothing.first == 5 && !from_nothing.ratio));
    CHECK_FALSE(series_summary_of({19, 10, 11, 9}).cold);
    CHECK_FALSE(series_summary_of({50, 10, 60, 9}).cold);
    CHECK_FALSE(series_summary_of({50, 10, 11}).cold);
    CHECK_FALSE(series_summary_of({0, 0, 0, 0}).cold);
}

TEST_CASE("bins are few, and cover their range with no gap") {
    std::mt19937_64 random(2);
    for (int trial = 0; trial < 2000; ++trial) {
        const uint64_t min = of_any_size(random);
        const uint64_t max = min + std::min(of_any_size(random), UINT64_MAX - min);
        const Bins bins(min, max, trial % 2 == 0 ? 1 : 1.19);
        uint64_t next = min;
        for (const Bins::Bin& bin : bins.bins()) {
            if (bin.low == next && bin.high >= bin.low) next = bin.high + 1;
        }
        REQUIRE(next == max + 1);
        REQUIRE(bins.bins().size() <= 100);
    }
}

}  // namespace
}  // namespace perfregion
