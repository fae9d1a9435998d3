#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "cli/report/selection.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/recording_builder.hpp"

using namespace perfregion;
using namespace perfregion::testing;

namespace {

struct OneRegion {
    ProcessBuilder process;
    uint64_t thread = process.add_thread(7);
    uint64_t node = process.add_node(thread, 0, "x");
};

}  // namespace

TEST_CASE("figures match the calls, however threads and processes share them") {
    std::mt19937_64 random(5);
    for (int trial = 0; trial < 200; ++trial) {
        ProcessBuilder processes[2];  // with the same pid
        std::vector<int64_t> all;
        const uint64_t threads = 1 + random() % 4;
        const uint64_t most_calls = trial % 2 == 0 ? layout::kEarlyValues : 60;
        for (uint64_t i = 0; i < threads; ++i) {
            std::vector<int64_t> calls(1 + random() % most_calls);
            for (int64_t& value : calls) value = 2 * static_cast<int64_t>(random() % 50000);
            ProcessBuilder& process = processes[random() % 2];
            process.add_calls(process.add_node(process.add_thread(7), 0, "x"), calls, 3);
            all.insert(all.end(), calls.begin(), calls.end());
        }
        std::sort(all.begin(), all.end());
        const Report report = report_of({&processes[0], &processes[1]});
        const Count count = count_in(report, "x");
        const uint64_t sum = std::accumulate(all.begin(), all.end(), int64_t{0});
        REQUIRE(report.regions.size() == 1);
        REQUIRE(report.regions[0].figures.threads == threads);
        REQUIRE(report.regions[0].figures.ops == 3 * all.size());
        REQUIRE(count.value == sum);
        REQUIRE(count.raw == sum + all.size() * ProcessBuilder::kOverhead);
        REQUIRE(count.min == all.front());
        REQUIRE(count.max == all.back());
        const double median = static_cast<double>(all[(all.size() - 1) / 2] + all[all.size() / 2]) / 2;
        REQUIRE(std::abs(static_cast<double>(*count.median) - median) <=
                (trial % 2 == 0 ? 0 : median / 16 + 0.5));
    }
}

TEST_CASE_METHOD(OneRegion, "a correction below zero is clamped in the sum, not in each call") {
    process.add_calls(node, {-5, -3, 10});
    const Count count = count_in(report_of({&process}), "x");
    CHECK((count.value == 2 && count.min == 0 && count.median == 0 && count.max == 10));
    process.add_calls(node, {-9});
    CHECK(count_in(report_of({&process}), "x").value == 0);
}

TEST_CASE_METHOD(OneRegion, "time takes the final rate only once the process has exited") {
    process.add_calls(node, {6000});
    process.header().rate = {2, 1};
    process.header().final_rate = {3, 1};
    CHECK(count_in(report_of({&process}), "x", kTimeEvent).value == 3000);
    process.header().exited = 1;
    CHECK(count_in(report_of({&process}), "x", kTimeEvent).median == 2000);
}

TEST_CASE_METHOD(OneRegion, "self is the value less the children's, where that can be known") {
    process.add_calls(node, {1000});
    process.add_calls(process.add_node(thread, node, "child"), {100, 200});
    const Count count = count_in(report_of({&process}), "x");
    CHECK(count.self == 700);
    CHECK(count.uncertainty == 3 * 4);
    SECTION("a child outlives it") { process.node(node).outlived = 1; }
    SECTION("a child may lie in an unfinished call") { ++process.node(node).begun; }
    SECTION("a call had no counters") { process.add_missed_call(node, 50); }
    CHECK_FALSE(count_in(report_of({&process}), "x").self);
}

TEST_CASE_METHOD(OneRegion, "a last call that never ended leaves a bound on self, which ranks it") {
    process.add_calls(node, {1000});
    process.add_calls(process.add_node(thread, node, "child"), {100, 200});
    ++process.node(node).begun;
    Report report = report_of({&process}, {.grouping = Grouping::name});
    select_regions(report, {.sort = "self", .filter = std::nullopt, .top = 1});
    CHECK(report.regions[report.order.at(0)].name == "x");
    CHECK_THAT(rendered(report, "table"), ContainsSubstring("≥700 ns"));
}

TEST_CASE_METHOD(OneRegion, "the table ranks a thinned region by all its calls") {
    process.add_calls(node, {1000});
    const uint64_t thinned = process.add_node(thread, 0, "thinned");
    process.add_calls(thinned, {100});
    process.node(thinned).skipped_calls = 99;
    Report report = report_of({&process});
    select_regions(
        report, {.sort = std::nullopt, .filter = std::nullopt, .top = std::nullopt, .costliest_first = true});
    CHECK(report.regions[report.order.at(0)].name == "thinned");
}

TEST_CASE_METHOD(OneRegion, "what was not counted has no number") {
    SECTION("no call finished") { process.node(node).begun = 1; }
    SECTION("every call was missed") { process.add_missed_call(node, 50); }
    SECTION("the process died before it noted the miss") {
        process.add_missed_call(node, 50);
        process.node(node).missed_calls = 0;
    }
    SECTION("the group never ran") {
        process.add_calls(node, {0});
        process.set_times(node, 0, {100, 0}, 1);
    }
    const Report report = report_of({&process});
    const Count count = count_in(report, "x");
    CHECK(count.status == Status::not_counted);
    CHECK_FALSE((count.value || count.raw || count.self || count.min || count.median || count.verdict));
    CHECK(count.reason != nullptr);
}

TEST_CASE_METHOD(OneRegion, "missed calls, and processes that lack an event, make it partial") {
    process.add_calls(node, {100, 100});
    process.add_missed_call(node, 50);
    OneRegion other;
    other.process.add_calls(other.node, {70});
    std::strcpy(other.process.event(1).name, "branches");

    const Report report = report_of({&process, &other.process});
    const Count count = count_in(report, "x");
    CHECK((count.status == Status::partial && count.coverage == 0.5 && count.value == 200));
    CHECK(report.events[1].status == Status::partial);
    CHECK(count_in(report, "x", 3).value == 70);
    CHECK(count_in(report, "x", kTimeEvent).status == Status::measured);
    CHECK(count_in(report, "x", kTimeEvent).value == 320);
}

TEST_CASE_METHOD(OneRegion, "each node is scaled by its own running share") {
    process.add_calls(node, {980});
    process.set_times(node, 0, {100, 25}, 1);
    process.add_calls(process.add_node(process.add_thread(8), 0, "x"), {480});
    const Count count = count_in(report_of({&process}), "x");
    CHECK((count.status == Status::estimated && count.coverage == 0.625));
    CHECK((count.raw == 1500 && count.value == 4000 - 20 + 480));
    CHECK_FALSE((count.min || count.median || count.max));

    process.event(1).misses_a_core_type = 1;
    const Count unscaled = count_in(report_of({&process}), "x");
    CHECK((unscaled.status == Status::partial && unscaled.value == 980 + 480));
}

TEST_CASE_METHOD(OneRegion, "recursive calls add to the calls alone") {
    process.add_calls(node, {500, 500});
    process.node(node).begun = process.node(node).calls = 6;
    process.node(node).inner_calls = 4;
    const Count count = count_in(report_of({&process}), "x");
    CHECK((count.status == Status::measured && count.value == 1000 && count.median == 500));

    // After a longjmp they may all lie within a call that never ends.
    process.node(node).begun = 7;
    process.node(node).inner_calls = 6;
    CHECK(count_in(report_of({&process}), "x").value == 1000);
}

TEST_CASE_METHOD(OneRegion, "the median of three calls needs no sample") {
    process.add_calls(node, {2835, 3277, 2925});
    process.node(node).early_values = 0;
    CHECK(count_in(report_of({&process}), "x").median == 2925);
}

TEST_CASE_METHOD(OneRegion, "a wrapped bucket leaves no median") {
    process.add_calls(node, {1, 2, 3, 4, 5, 6, 7, 8, 9});
    CHECK(count_in(report_of({&process}), "x").median == 5);
    process.node(node).begun = process.node(node).calls += uint64_t{1} << 32;
    CHECK_FALSE(count_in(report_of({&process}), "x").median);
}

TEST_CASE_METHOD(OneRegion, "the program's total needs every thread's") {
    process.add_calls(node, {300});
    process.end_thread(thread, 1000);
    const uint64_t second = process.add_thread(8);
    CHECK_FALSE(report_of({&process}).program);
    process.end_thread(second, 200);
    CHECK(count_in(report_of({&process}), "x").share == 0.25);
}

TEST_CASE_METHOD(OneRegion, "parts with one serial are one thread, and parts show the imbalance") {
    process.add_calls(node, {100});
    process.add_calls(process.add_node(process.add_thread(8), 0, "x"), {100});
    const uint64_t later_part = process.add_thread(7);
    process.at<layout::ThreadRecord>(later_part).serial = thread;
    process.add_calls(process.add_node(later_part, 0, "x"), {200});

    const Report report = report_of({&process}, {.per_thread = true, .per_process = true});
    const Report::Region region = region_named(report, "x");
    CHECK((region.figures.threads == 2 && region.parts_by(Key::thread).size() == 2 &&
           region.parts_by(Key::process).size() == 1));
    CHECK(imbalance_of(region.parts_by(Key::thread), 1) == 0.5);
    CHECK(region.figures.elapsed == 300);
}

TEST_CASE_METHOD(OneRegion, "a name gets one warning, whatever its threads and paths") {
    process.node(node).stray_ends = 2;
    process.node(process.add_node(process.add_thread(8), 0, "x")).stray_ends = 3;
    process.node(process.add_node(thread, 0, "open")).begun = 1;
    const Report killed = report_of({&process});
    REQUIRE(warnings_of(killed, "unbalanced").size() == 1);
    CHECK_THAT(warnings_of(killed, "unbalanced")[0], ContainsSubstring("\"x\" has 5 ends"));
    CHECK(killed.order.size() == 1);

    process.header().exited = 1;
    CHECK(warnings_of(report_of({&process}), "unbalanced").size() == 2);
}

TEST_CASE_METHOD(OneRegion, "setbacks and dropped calls are told once, with their number") {
    for (int tid = 8; tid < 11; ++tid) {
        process.at<layout::ThreadRecord>(process.add_thread(tid)).problem =
            layout::ThreadProblem::no_descriptors;
    }
    process.header().past_limits = 12;
    const Report report = report_of({&process, &process});
    REQUIRE(report.warnings.size() == 2);
    CHECK_THAT(warnings_of(report, "no-counters").at(0), ContainsSubstring("6 threads"));
    CHECK_THAT(warnings_of(report, "limit").at(0), ContainsSubstring("24 calls"));
}

TEST_CASE_METHOD(OneRegion, "what a process found outweighs what the launcher foresaw") {
    ProcessBuilder launcher(0);
    const Report no_marker = report_of({&launcher});
    CHECK((no_marker.mode == layout::Mode::rdpmc && !no_marker.events[1].overhead));
    CHECK(warnings_of(no_marker, "no-markers").size() == 1);

    process.add_calls(node, {100});
    process.event(1).availability = layout::Availability::denied;
    const Report report = report_of({&launcher, &process});
    CHECK(count_in(report, "x").status == Status::denied);
    CHECK(report.events[2].overhead == ProcessBuilder::kOverhead);
}
