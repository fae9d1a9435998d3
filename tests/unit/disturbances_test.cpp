// What disturbs a figure: time off the CPU, the markers themselves, unknown costs, core types, dead counters.
#include <cstring>
#include <nlohmann/json.hpp>
#include <regex>

#include "cli/profile/merger.hpp"
#include "cli/report/metrics.hpp"
#include "cli/report/saved/saved_file.hpp"
#include "cli/report/since.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/recording_builder.hpp"

using namespace perfregion;
using namespace perfregion::testing;
using layout::Origin;

namespace {

constexpr size_t kFirst = 1;        // instructions
constexpr size_t kSecondEvent = 2;  // cycles, unless it is renamed
constexpr int64_t kRawZero = -int64_t{ProcessBuilder::kOverhead};

struct Watched {
    ProcessBuilder process;
    uint64_t thread = process.add_thread(7);
    uint64_t node = process.add_node(thread, 0, "x");

    Watched() {
        process.times(thread).sees_off_cpu = 1;
        process.set_costs(Origin::marker, {20, 0, 100, 0, 10});
        process.set_costs(Origin::function, {60, 0, 1000, 6, 200});
    }
    Profile profile(Breakdown breakdown = {}) {
        Profile result = profile_of({&process}, breakdown);
        result.run.run = kRun;
        return result;
    }
    Report report(Breakdown breakdown = {}) { return perfregion::report_of(profile(breakdown)); }
    Count count(size_t event) { return count_in(report(), "x", event); }
    nlohmann::json json() { return nlohmann::json::parse(rendered(report(), "json")); }
    std::string table() { return std::regex_replace(rendered(report(), "table"), std::regex("\\s+"), " "); }
    Report saved() { return saved::parse_report(rendered(report({.per_thread = true}), "json"), "earlier"); }

    void set_calls(uint64_t of_node, uint64_t calls) {
        process.node(of_node).begun = process.node(of_node).calls = calls;
    }
    uint64_t add_hooked(uint64_t parent, std::string_view name) {
        const uint64_t hooked = process.add_node(thread, parent, name);
        process.at<layout::NameRecord>(process.node(hooked).name).origin = Origin::function;
        return hooked;
    }
    // The second event becomes this one.
    void rename(const std::string& name, layout::Nature nature) {
        std::strcpy(process.event(kSecondEvent).name, name.c_str());
        std::strcpy(process.event(kSecondEvent).canonical, (name + ":u").c_str());
        process.event(kSecondEvent).nature = nature;
    }
};

Report mean_of_two(const Profile& first, const Profile& second) {
    RunMerger merger(first, 2);
    merger.add(second, 1, 0);
    return perfregion::report_of(std::move(merger).finish());
}

}  // namespace

TEST_CASE_METHOD(Watched, "time off the CPU is summed, and null unless it is known of every call") {
    process.add_calls(node, {1000, 9000});
    process.details(node) = {1, 8000, 0, 0, 0};
    const uint64_t other_thread = process.add_thread(8);
    const uint64_t other = process.add_node(other_thread, 0, "x");
    process.add_calls(other, {3000});
    process.details(other) = {1, 2000, 0, 0, 0};
    process.times(other_thread).sees_off_cpu = 1;
    CHECK(json()["regions"][0]["off_cpu"].dump() == R"({"calls":2,"ns":10000})");
    CHECK_THAT(rendered(report(), "csv"), ContainsSubstring(",marker,0,2,10000,"));

    SECTION("a thread cannot see it") { process.times(other_thread).sees_off_cpu = 0; }
    SECTION("a call could not tell") { process.details(other).off_cpu_unknown_calls = 1; }
    const Report parts = report({.per_thread = true});
    CHECK_FALSE(parts.regions[0].figures.off_cpu);
    CHECK(parts.regions[0].parts_by(Key::thread)[0].figures.off_cpu == CallsAndTime{1, 8000});
    CHECK_FALSE(parts.regions[0].parts_by(Key::thread)[1].figures.off_cpu);
}

TEST_CASE_METHOD(Watched, "the table and the page show time off the CPU only above 5%") {
    process.add_calls(node, {100'000});
    process.details(node) = {1, 5000, 0, 0, 0};
    CHECK_THAT(table() + rendered(report(), "html"), !ContainsSubstring("off CPU"));
    process.details(node).off_cpu_nanoseconds = 25'000;
    CHECK_THAT(table(), ContainsSubstring("25.0%") && ContainsSubstring("switched out"));
    CHECK_THAT(rendered(report(), "html"), ContainsSubstring("25.0%") && ContainsSubstring("switched out"));
}

TEST_CASE_METHOD(Watched,
                 "time is judged without accidental waiting, and with waiting that is the region's own") {
    process.add_calls(node, {800, 800, 1'000'800});
    process.details(node) = {1, 1'000'000, 0, 0, 0};
    CHECK(count(kTimeEvent).uncertainty == 3 * 10 + 10'000);
    CHECK(count(kTimeEvent).verdict == Verdict::too_small);
    CHECK(count(kSecondEvent).verdict == Verdict::good);
    process.details(node).off_cpu_calls = 2;
    CHECK(count(kTimeEvent).uncertainty == 3 * 10);
    CHECK(count(kTimeEvent).verdict == Verdict::good);
}

TEST_CASE_METHOD(Watched, "repeats average, and --since subtracts, time off the CPU and the markers' cost") {
    process.add_calls(node, {1000, 1000, 9000});
    process.details(node) = {1, 8000, 0, 0, 0};
    const Profile first = profile();
    const Report earlier = saved();
    process.add_calls(node, {1000, 1000, 1000, 1000, 3000, 3000});
    process.details(node) = {3, 12'000, 0, 0, 0};

    const Report mean = mean_of_two(first, profile());
    CHECK(mean.regions[0].figures.off_cpu == CallsAndTime{2, 10'000});
    CHECK((mean.marker_cost->calls == 6 && mean.marker_cost->nanoseconds == 600));

    Report since = report({.per_thread = true});
    subtract_earlier(since, earlier);
    CHECK(since.regions[0].figures.off_cpu == CallsAndTime{2, 4000});
    CHECK(since.regions[0].parts_by(Key::thread)[0].figures.off_cpu == CallsAndTime{2, 4000});
    CHECK(count_in(since, "x", kTimeEvent).uncertainty == 6 * 10 + 2 * 10'000);
    CHECK((since.marker_cost->calls == 6 && since.marker_cost->nanoseconds == 600));
}

TEST_CASE_METHOD(Watched, "the markers' cost is the larger of what was noted and what was calibrated") {
    process.add_calls(node, {5000});
    const uint64_t hooked = add_hooked(node, "f");
    process.add_calls(hooked, {100, 100});
    process.node(hooked).skipped_calls = 5;
    CHECK(json()["marker_cost"].dump() == R"({"calls":8,"ns":3100})");
    process.times(thread).marker_ticks = 4000;
    CHECK(json()["marker_cost"]["ns"] == 4000);

    SECTION("simulated") { process.header().mode = layout::Mode::simulate; }
    SECTION("an older recording") {
        process.times(thread) = {};
        process.calibration_details() = {};
    }
    CHECK(json()["marker_cost"].is_null());
}

TEST_CASE_METHOD(Watched, "a slowed program gets one line, with a remedy for what took the time") {
    process.add_calls(node, {5000});
    const uint64_t hooked = add_hooked(0, "dear");
    process.add_calls(hooked, {100});
    process.add_calls(add_hooked(0, "cheap"), {100});
    set_calls(hooked, 1001);
    const auto slowed = [&](uint64_t cpu, uint64_t markers) {
        process.times(thread) = {cpu, markers, 1};
        const std::vector<std::string> lines = warnings_of(report(), "slowed");
        return lines.empty() ? "" : lines[0];
    };
    CHECK(slowed(0, 3'000'000).empty());
    CHECK(slowed(60'000'000, 3'000'000).empty());
    CHECK_THAT(slowed(15'000'000, 3'000'000), ContainsSubstring("25% slower"));
    CHECK_THAT(slowed(1'000'000, 3'000'000), ContainsSubstring("over 20 times"));
    const Profile first = profile();
    CHECK(
        slowed(4'000'000, 3'000'000) ==
        "hooks made the measured threads 4.0 times slower: add --every 'dear=100', or use a narrower pattern "
        "(\"dear\" costs most)");
    CHECK(warnings_of(mean_of_two(first, profile()), "slowed").size() == 1);

    process.node(hooked).skipped_calls = 100'000;
    CHECK_THAT(slowed(4'000'000, 3'000'000), !ContainsSubstring("--every"));
    process.node(hooked).skipped_calls = 0;
    set_calls(hooked, 1);
    set_calls(node, 1001);
    CHECK_THAT(slowed(4'000'000, 3'000'000), ContainsSubstring("fewer or larger regions (\"x\""));
    CHECK(slowed(1'000'000, 900'000).empty());
}

TEST_CASE_METHOD(Watched, "each call is uncertain by the costs of its own origin") {
    process.add_calls(node, {1'000'000});
    const uint64_t hooked = add_hooked(node, "f");
    process.add_calls(hooked, {100, 100});
    process.node(hooked).skipped_calls = 3;
    CHECK(count_in(report(), "f", kTimeEvent).uncertainty == 2 * 30);
    CHECK(count(kFirst).uncertainty == 4 + 5 * (6 + 4));
    CHECK(count(kTimeEvent).uncertainty == 10 + 2 * (6 + 500 + 500) + 3 * (6 + 100));
    CHECK(count(kSecondEvent).uncertainty == 10 + 2 * (6 + 500 + 1500) + 3 * (6 + 100));
    CHECK_THAT(table(), ContainsSubstring("Hook a caller") && !ContainsSubstring("between the markers"));
}

TEST_CASE_METHOD(Watched,
                 "a parent of many short calls is not good in time or cycles, and the table says why") {
    process.add_calls(node, {500'000});
    process.add_calls(process.add_node(thread, node, "short"), std::vector<int64_t>(100, 5000));
    CHECK(count(kTimeEvent).verdict == Verdict::noisy);
    CHECK(count(kSecondEvent).verdict == Verdict::noisy);
    CHECK(count(kFirst).verdict == Verdict::good);
    CHECK_THAT(table(), ContainsSubstring("overlapping") && ContainsSubstring("\"x\" has 100 calls inside"));
}

TEST_CASE_METHOD(Watched, "an unknown cost is no overhead of 0, and leaves only a long region good") {
    process.calibration_details().unknown_columns = 1U << kFirst;
    process.add_calls(node, {980});
    const uint64_t long_one = process.add_node(thread, 0, "long");
    process.add_calls(long_one, {1'000'000});
    process.details(node) = process.details(long_one) = {0, 0, 0, 1, 1U << kFirst};
    CHECK_FALSE(report().events[kFirst].overhead);
    CHECK(report().events[kSecondEvent].overhead == ProcessBuilder::kOverhead);
    CHECK(count(kFirst).uncertainty == 4 + 1000);
    CHECK(count(kSecondEvent).verdict == Verdict::good);
    CHECK(count_in(report(), "long").uncertainty == 4 + 5000);
    const std::vector<std::string> warnings = warnings_of(mean_of_two(profile(), profile()), "uncalibrated");
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings[0], ContainsSubstring("instructions") && !ContainsSubstring("cycles"));
}

TEST_CASE_METHOD(Watched, "an event that a core type lacks is scaled within the time on the others") {
    process.add_calls(node, {980});
    process.event(kFirst).misses_a_core_type = 1;
    process.event(kFirst).groups_of_its_core_types = 3;
    process.event(kSecondEvent).groups = 2;
    const auto with_shares = [&](uint64_t own, uint64_t other) {
        process.set_times(node, 0, {100, own}, 1);
        process.set_times(node, 1, {100, other}, 1);
        const Count found = count(kFirst);
        return std::pair(found.status, found.value.value_or(0));
    };
    CHECK(with_shares(99, 0) == std::pair(Status::measured, uint64_t{980}));
    CHECK(with_shares(50, 49) == std::pair(Status::estimated, uint64_t{1980}));
    CHECK(with_shares(50, 0) == std::pair(Status::partial, uint64_t{980}));
    CHECK(with_shares(20, 30) == std::pair(Status::partial, uint64_t{2480}));

    // A ratio needs both counts to stand for the same cores.
    CHECK(json()["regions"][0]["metrics"]["ipc"].is_null());
    CHECK_THAT(table(), ContainsSubstring("does not count instructions") && ContainsSubstring("any metric"));
    process.event(kSecondEvent).misses_a_core_type = 1;
    process.event(kSecondEvent).groups_of_its_core_types = 3;
    CHECK(json()["regions"][0]["metrics"]["ipc"].get<double>() == Approx(1.5).epsilon(0.01));

    CHECK(with_shares(0, 100).first == Status::not_counted);
    CHECK_THAT(std::string(count(kFirst).reason), ContainsSubstring("fewer events"));
    CHECK(with_shares(0, 0).first == Status::not_counted);
    CHECK_THAT(std::string(count(kFirst).reason), ContainsSubstring("only on a core type"));
    const Report mean = mean_of_two(profile(), profile());
    CHECK_THAT(std::string(count_in(mean, "x").reason), ContainsSubstring("only on a core type"));
}

TEST_CASE("a counter that stays at 0 is dead only where that cannot be true") {
    const auto judged = [&](const std::string& name, layout::Nature nature, int64_t work, bool whole_life) {
        Watched run;
        run.rename(name, nature);
        run.process.add_calls(run.node, {work});
        if (whole_life) run.process.end_thread(run.thread, work);
        run.process.silence(kSecondEvent, run.thread, run.node);
        const Report result = run.report();
        return std::pair(count_in(result, "x", kSecondEvent).status,
                         warnings_of(result, "dead-counter").size());
    };
    const std::pair dead(Status::not_counted, size_t{1});
    const std::pair doubted(Status::measured, size_t{1});
    const std::pair trusted(Status::measured, size_t{0});
    CHECK(judged("branches", layout::Nature::retired, 0, false) == dead);
    CHECK(judged("cycles", layout::Nature::cycles, 0, false) == dead);
    CHECK(judged("branch-misses", layout::Nature::other, 1000, true) == trusted);
    CHECK(judged("branch-misses", layout::Nature::other, 2'000'000, true) == dead);
    CHECK(judged("LLC-load-misses", layout::Nature::other, 2'000'000, false) == doubted);
    CHECK(judged("LLC-load-misses", layout::Nature::other, 200'000'000, false) == dead);
    CHECK(judged("r1234", layout::Nature::other, 1000, true) == trusted);
    CHECK(judged("r1234", layout::Nature::other, 200'000'000, true) == dead);
    CHECK(judged("machine_clears.smc", layout::Nature::other, 200'000'000, true) == doubted);
    CHECK(judged("fp-x16", layout::Nature::other, 200'000'000, true) == trusted);
    CHECK(judged("major-faults", layout::Nature::kernel, 200'000'000, true) == trusted);
}

TEST_CASE_METHOD(Watched, "a zero is true if the event counts elsewhere in its process") {
    rename("branch-misses", layout::Nature::other);
    process.add_calls(node, {200'000'000});
    process.silence(kSecondEvent, thread, node);
    CHECK(json()["regions"][0]["metrics"].count("branch_mpki") == 0);
    CHECK(json()["events"][kSecondEvent]["overhead"].is_null());

    Watched healthy;
    healthy.rename("branch-misses", layout::Nature::other);
    healthy.process.add_calls(healthy.node, {70});
    const Report both = report_of({&process, &healthy.process});
    CHECK(count_in(both, "x", kSecondEvent).status == Status::partial);
    CHECK(warnings_of(both, "dead-counter").size() == 1);

    process.add_calls(process.add_node(thread, 0, "elsewhere"), {kRawZero + 1});
    CHECK((count(kSecondEvent).status == Status::measured && count(kSecondEvent).value == 0));
    CHECK(warnings_of(report(), "dead-counter").empty());
}

TEST_CASE("a whole process has dead counters and core types too") {
    const RecordingFolder folder(
        "exit_code=0\nwhole=time\tmeasured\t1\t900000\nwhole=instructions\tmeasured\t1\t800000\n"
        "whole=branch-misses\tmeasured\t1\t0\nwhole=major-faults\tmeasured\t1\t0\n"
        "whole=L2-misses\tpartial\t0.25\t1000\nwhole_reach=0.5\nwhole=fp-x1\tnot-counted\t0\t\nwhole_reach="
        "0\n"
        "interval=900000\t900000\t800000\t0\t0\t1000\t\n");
    const auto json = nlohmann::json::parse(rendered(report_in(folder.path), "json"));
    const auto& counts = json["regions"][0]["counts"];
    CHECK(json["regions"][0]["off_cpu"].is_null());
    CHECK(json["marker_cost"].is_null());
    CHECK(counts["branch-misses"]["status"] == "not-counted");
    CHECK(json["intervals"][0]["counts"]["branch-misses"].is_null());
    CHECK(counts["major-faults"]["value"] == 0);
    CHECK(counts["L2-misses"]["raw"] == 500);
    CHECK_THAT(counts["fp-x1"]["reason"].get<std::string>(), ContainsSubstring("only on a core type"));
}
