#include <cmath>
#include <filesystem>
#include <random>

#include "cli/recording/mapped_file.hpp"
#include "cli/report/diff/noise.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/unit/catch.hpp"

using namespace perfregion;

TEST_CASE("Student's t agrees with its tables") {
    const std::pair<double, double> points[] = {{1, 12.706}, {2, 4.303},  {4, 2.776},  {5, 2.571},
                                                {8, 2.306},  {30, 2.042}, {1e6, 1.960}};
    for (const auto& [degrees, point] : points) CHECK(std::abs(diff::student_95(degrees) - point) < 0.001);
}

TEST_CASE("runs that differ only by chance are called a change about once in twenty") {
    std::mt19937 random(1);
    const auto call_value = [&](int runs, double deviation) {
        diff::Estimate drawn;
        for (int run = 0; run < runs; ++run) {
            drawn.runs.push_back(std::normal_distribution<>(1000, deviation)(random));
            drawn.value += drawn.runs.back() / runs;
        }
        return drawn;
    };
    for (const auto& [runs, deviation] : {std::pair{5, 30.0}, std::pair{1, 10.0}}) {
        int changes = 0;
        for (int trial = 0; trial < 4000; ++trial) {
            const diff::Estimate before = call_value(8, 10);
            const diff::Estimate after = call_value(runs, deviation);
            if (std::abs(after.value - before.value) > diff::margin_between(before, after).width) ++changes;
        }
        CHECK((changes > 140 && changes < 260));
    }
}

TEST_CASE("the fuzzers' inputs break no promise") {
    for (const fuzz::Target& target : fuzz::kTargets) {
        size_t inputs = 0;
        const auto folder = std::filesystem::path(PERFREGION_FUZZ_INPUTS) / target.name;
        for (const auto& entry : std::filesystem::directory_iterator(folder)) {
            INFO(entry.path().string());
            CHECK_NOTHROW(target.run(MappedFile(entry.path()).bytes()));
            ++inputs;
        }
        CHECK(inputs != 0);
    }
}
