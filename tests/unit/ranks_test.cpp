#include "cli/profile/ranks.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "common/recording/job.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/recording_builder.hpp"
#include "tests/unit/scratch.hpp"

using namespace perfregion;
using namespace perfregion::testing;

namespace {

// Each builder is a rank.
Report job_of(std::initializer_list<ProcessBuilder*> builders) {
    Aggregator aggregator({.per_process = true});
    uint32_t rank = 0;
    for (ProcessBuilder* builder : builders) {
        recorded::Process process = parse_process(builder->bytes(), false).process.value();
        process.place.rank = rank++;
        aggregator.add(process);
    }
    return perfregion::report_of(std::move(aggregator).finish({}, {}));
}

uint64_t add_work(ProcessBuilder& builder, const std::vector<int64_t>& values) {
    const uint64_t node = builder.add_node(builder.add_thread(7), 0, "work");
    builder.add_calls(node, values);
    return node;
}

}  // namespace

TEST_CASE("a rank's threads add up, and one that lacks some counts is left out") {
    ProcessBuilder threaded;
    add_work(threaded, {100, 300, 200, 700, 900});
    add_work(threaded, {800});
    ProcessBuilder lacking;
    lacking.add_missed_call(add_work(lacking, {5}), 10);
    ProcessBuilder small;
    add_work(small, {1000});
    const Report report = job_of({&threaded, &lacking, &small});
    const Report::Region work = region_named(report, "work");

    const RankSpread counts = *work.over_ranks.count(1);
    CHECK(counts.status == Status::partial);
    CHECK(std::tuple(counts.ranks, counts.min, counts.mean(), counts.max) == std::tuple(2, 1000, 2000, 3000));
    CHECK(std::pair(counts.min_owner, counts.max_owner) == std::pair<size_t, size_t>(2, 0));
    const RankSpread time = *work.over_ranks.count(kTimeEvent);
    CHECK(std::tuple(time.status, time.ranks, time.min) == std::tuple(Status::measured, 3, 15));
    CHECK(work.parts_by(Key::process).front().figures.counts[1].median == 500);
    CHECK(work.figures.elapsed == 2200);
}

TEST_CASE("figures over ranks are estimates if a rank's is") {
    ProcessBuilder exact;
    add_work(exact, {100});
    ProcessBuilder shared;
    shared.set_times(add_work(shared, {180}), 0, {1000, 500}, 1);
    const Report report = job_of({&exact, &shared});
    const RankSpread counts = *region_named(report, "work").over_ranks.count(1);
    CHECK(std::tuple(counts.status, counts.min, counts.max) == std::tuple(Status::estimated, 100, 380));
}

TEST_CASE("a token carries a rank, but not an impossible one") {
    Run run;
    REQUIRE(begin_run("/out", run).empty());
    run.rank = Rank{INT32_MAX - 1, INT32_MAX, UINT64_MAX, true, true};
    Run parsed;
    REQUIRE(parse_token(token_of(run).view(), parsed));
    CHECK(spelling_of(parsed.rank.value()).view() == "2147483646/2147483647/ffffffffffffffff/ip");
    for (const char* bad : {"", "1", "1/2", "2/2/a/", "-1/2/a/", "1/2/x/", "4294967297/0/a/"})
        CHECK_FALSE(parse_rank(bad));
}

TEST_CASE_METHOD(Scratch, "all processes of a rank get one folder, however they race") {
    constexpr uint32_t kRanks = 8;
    for (const uint64_t first_id : {100, 200, 300}) {
        std::vector<pid_t> children;
        for (uint32_t i = 0; i < 3 * kRanks; ++i) {
            children.push_back(fork());
            if (children.back() != 0) continue;
            Run run{first_id + i / 3, Path((path / "out").native()), {}, Rank{i / 3, kRanks, 0xb}};
            _exit(join_job(run, "").empty() && run_recorded_in(run.directory.c_str()) == run.id ? 0 : 1);
        }
        for (const pid_t child : children) {
            int status = -1;
            waitpid(child, &status, 0);
            CHECK(status == 0);
        }
    }
    for (const auto& [folder, first_id] : {std::pair("out", 300U), std::pair("out.old", 200U)}) {
        REQUIRE(list(folder).size() == 2);
        const std::filesystem::path ranks = path / folder / *list(folder).rbegin();
        CHECK(list(ranks).size() == kRanks);
        for (uint32_t rank = 0; rank < kRanks; ++rank)
            CHECK(run_recorded_in((ranks / std::to_string(rank)).c_str()) == first_id + rank);
    }
}
