#include "cli/report/metrics.hpp"

#include <cmath>
#include <random>

#include "cli/formats/formats.hpp"
#include "cli/formats/text.hpp"
#include "cli/profile/merger.hpp"
#include "cli/report/design_metrics.hpp"
#include "tests/unit/catch.hpp"

using namespace perfregion;

namespace {

using NamedCounts = std::vector<std::pair<std::string, int64_t>>;

// One region that ran for 2 s.
Profile profile_counting(NamedCounts counts, uint64_t calls = 4) {
    Profile profile;
    profile.regions.emplace_back().name = "product";
    Tally& tally = profile.regions[0].figures;
    tally.calls = tally.outer_calls = calls;
    tally.ops = 10 * calls;
    counts.emplace(counts.begin(), "time", 2'000'000'000);
    for (const auto& [name, value] : counts) {
        ReportedEvent& event = profile.events.emplace_back();
        event.name = name;
        event.canonical = name == "time" || name.ends_with(":k") ? name : name + ":u";
        EventTally& sums = tally.events.emplace_back();
        sums.calls = calls;
        sums.covered = static_cast<double>(calls);
        sums.raw = sums.net = value;
    }
    return profile;
}

// In hundredths. -1 if it is empty, and -2 if there is no such metric.
long hundredths_of(const Report& report, std::string_view key) {
    const auto metric = std::ranges::find(report.metrics, key, &Metric::key);
    if (metric == report.metrics.end()) return -2;
    const auto result = report.regions[0].figures.metrics[metric - report.metrics.begin()];
    return result ? std::lround(100 * result->value) : -1;
}

long hundredths_of(const Profile& profile, std::string_view key) {
    return hundredths_of(report_of(profile), key);
}

long hundredths_of_formula(const Profile& profile, const std::string& formula) {
    Report report = report_of(profile);
    add_metrics(report, std::vector{parse_metric("own=" + formula)});
    return hundredths_of(report, "own");
}

std::string table_on(const Profile& profile, size_t width = 100) {
    std::string text;
    Output out([&](std::string_view piece) { text += piece; }, {width, false, std::nullopt});
    write_table(report_of(profile), out);
    out.flush();
    return text;
}

// From P. J. Drongowski's perf tutorial: a 500 by 500 matrix product on a Cortex-A7.
Profile matrix_product(bool naive) {
    return profile_counting({{"cycles", naive ? 2'822'332'111 : 2'120'243'900},
                             {"instructions", naive ? 1'177'945'197 : 1'175'914'639},
                             {"L1-dcache-loads", naive ? 267'176'142 : 391'740'555},
                             {"L1-dcache-load-misses", naive ? 50'278'616 : 8'489'871},
                             {"cache-references", naive ? 267'166'993 : 391'708'999},
                             {"dTLB-load-misses", naive ? 1'999'776 : 13'767},
                             {"branches", naive ? 130'211'304 : 129'407'649},
                             {"branch-misses", naive ? 1'083'610 : 855'409}});
}

}  // namespace

TEST_CASE("the built-in metrics give the matrix product's known figures") {
    const std::tuple<const char*, long, long> expected[] = {
        {"ipc", 42, 55},         {"ghz", 141, 106},           {"l1_miss_ratio", 19, 2},
        {"l1_mpki", 4268, 722},  {"dtlb_miss_ratio", 1, 0},   {"dtlb_mpki", 170, 1},
        {"branch_mpki", 92, 73}, {"branch_miss_ratio", 1, 1}, {"llc_miss_ratio", -2, -2}};
    for (const auto& [key, naive, interchanged] : expected) {
        INFO(key);
        CHECK(hundredths_of(matrix_product(true), key) == naive);
        CHECK(hundredths_of(matrix_product(false), key) == interchanged);
    }
}

TEST_CASE("a built-in metric takes the first events that were counted, in one privilege mode") {
    Profile profile = profile_counting({{"instructions", 2000},
                                        {"cycles:k", 5},
                                        {"cache-misses", 30},
                                        {"cache-references", 60},
                                        {"LLC-load-misses", 10},
                                        {"L2-misses", 40},
                                        {"L2-references", 160}});
    profile.events.back().cores = {"GenuineIntel-6-8f"};
    CHECK(hundredths_of(profile, "ipc") == -2);
    CHECK(hundredths_of(profile, "llc_mpki") == 500);
    CHECK(hundredths_of(profile, "llc_miss_ratio") == 50);
    CHECK(hundredths_of(profile, "l2_miss_ratio") == 25);
    CHECK(hundredths_of(profile, "instructions_per_op") == 5000);
}

TEST_CASE("a ratio is made only on the CPUs where it is what its name says") {
    Profile profile = profile_counting({{"instructions", 1000},
                                        {"cache-misses", 30},
                                        {"cache-references", 60},
                                        {"dTLB-load-misses", 1},
                                        {"dTLB-loads", 4},
                                        {"L1-dcache-loads", 100},
                                        {"iTLB-load-misses", 6},
                                        {"iTLB-loads", 8}});
    const auto ratios_on = [&](const std::set<std::string>& cores) {
        profile.events.back().cores = cores;
        std::vector<long> ratios;
        for (const char* key : {"l1", "l2", "llc", "dtlb", "itlb"})
            ratios.push_back(hundredths_of(profile, std::string(key) + "_miss_ratio"));
        return ratios;
    };
    using Ratios = std::vector<long>;
    CHECK(ratios_on({"GenuineIntel-6-55"}) == Ratios{-2, -2, 50, 25, -2});
    CHECK(ratios_on({"AuthenticAMD-26-2"}) == Ratios{-2, 50, -2, 1, -2});
    CHECK(ratios_on({"Arm-65-d4f-r0p1"}) == Ratios{50, -2, -2, 25, 75});
    CHECK(ratios_on({"GenuineIntel-6-55", "AuthenticAMD-26-2"}) == Ratios{-2, -2, -2, 1, -2});
    CHECK(hundredths_of(profile, "itlb_mpki") == 600);
    profile.run.cpu = "Intel(R) Xeon(R) Gold 6130";
    CHECK(ratios_on({}) == Ratios{-2, -2, 50, 25, -2});
}

TEST_CASE("every design's formulas use its own events") {
    for (const Design& design : all_designs()) {
        INFO(design.name);
        std::set<std::string_view> letters;
        for_each_topdown_event(design.topdown,
                               [&](const TopDownEvent& event) { letters.insert(event.letter); });
        CHECK((letters.empty() || letters.contains(kRetiredLetter)));
        for (const TopDownShare& share : kTopDownShares) {
            if (letters.empty()) continue;
            for (const std::string& name : parse_expression(design.topdown.*share.formula).names)
                CHECK(letters.contains(name));
        }
        if (design.flops.all.empty()) continue;
        for (const std::string& name : parse_expression(design.flops.all).names)
            CHECK(code_on(&design, name));
    }
}

TEST_CASE("an expression follows the usual rules, and is empty where it has no value") {
    const Profile profile = profile_counting({{"page-faults", 12}, {"cycles", 0}, {"cpu/event=1/", 3}});
    const std::pair<const char*, long> expected[] = {
        {"1 + 2 * 3", 700},   {"(1+2)*3", 900},          {"8-2-1", 500},        {"8/2/2", 200},
        {"2 - -.5e1", 700},   {"page-faults - 2", 1000}, {"faults/calls", 300}, {"page-faults:u/ops", 30},
        {"time/1e9", 200},    {"{cpu/event=1/}*2", 600}, {"cycles", 0},         {"1/cycles", -1},
        {"1/(1/cycles)", -1}, {"0*branches", -1},        {"1e308*10", -1},      {"page-faults:k", -1}};
    for (const auto& [formula, value] : expected) {
        INFO(formula);
        CHECK(hundredths_of_formula(profile, formula) == value);
    }
}

TEST_CASE("a bad metric is refused with its place") {
    const std::pair<std::string, const char*> expected[] = {
        {"a=1 + * 2", "at column 5, '* 2'"},
        {"a=(1", "expected ')' at the end"},
        {"a=1)", "has no '('"},
        {"a=cycles instructions", "expected + - * or / at column 8"},
        {"a=", "at the end"},
        {"a={x", "expected '}'"},
        {"a=1e999", "at most 1e308"},
        {"cycles/2", "NAME=EXPRESSION"},
        {"a=" + std::string(500, '('), "more than 32 levels"},
        {"a=" + std::string(2000, '1'), "longer than 1024"}};
    for (const auto& bad : expected)
        CHECK_THROWS_WITH(parse_metric(bad.first), ContainsSubstring(bad.second));
}

TEST_CASE("an expression that parses has a finite value or none") {
    const char* pieces[] = {"a", "b-c", "0", "1e300", "+", "-", "*", "/", "(", ")", " ", "{", "}"};
    std::mt19937_64 random(5);
    int parsed = 0;
    for (int trial = 0; trial < 3000; ++trial) {
        std::string text;
        for (uint64_t left = 1 + random() % 6; left > 0; --left) text += pieces[random() % std::size(pieces)];
        try {
            const Expression expression = parse_expression(text);
            REQUIRE(std::isfinite(expression.value(std::vector(expression.names.size(), 1e300)).value_or(0)));
            ++parsed;
        } catch (const ExpressionError& error) {
            REQUIRE_THAT(error.what(), ContainsSubstring(" at "));
        }
    }
    CHECK(parsed > 100);
}

TEST_CASE("a metric from an estimate says so") {
    Profile profile = profile_counting({{"instructions", 300}, {"cycles", 200}});
    CHECK(table_on(profile).find('~') == std::string::npos);
    profile.regions[0].figures.events[2].gaps.scaled = true;
    CHECK_THAT(table_on(profile), ContainsSubstring("~1.50"));
    CHECK_THAT(table_on(profile), ContainsSubstring("~ estimated"));
}

TEST_CASE("passes with different calls keep their counts, and a metric across them is an estimate") {
    RunMerger merger(profile_counting({{"instructions", 400}}, 4), 1);
    merger.add(profile_counting({{"cycles", 1600}}, 8), 0, 1);
    const Profile profile = std::move(merger).finish();
    const Count cycles = report_of(profile).regions[0].figures.counts[2];
    CHECK((cycles.status == Status::measured && cycles.value == 1600 && cycles.per_call() == 200));
    CHECK_THAT(table_on(profile), ContainsSubstring("~0.50 "));
    CHECK(profile.warnings.at(0).kind == "calls-differ");
}

TEST_CASE("with --all the table fits any page, and loses no column") {
    for (size_t width = kNarrowestPage; width < 260; width += 7) {
        const std::string table = table_on(matrix_product(true), width);
        for (size_t start = 0, end = 0; (end = table.find('\n', start)) != std::string::npos; start = end + 1)
            REQUIRE(width_of(table.substr(start, end - start)) <= width);
        for (const char* figure : {"42.7", "18.8%", "2,822,332,111", "1,083,610"})
            REQUIRE_THAT(table, ContainsSubstring(figure));
    }
}
