#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <random>
#include <thread>

#include "cli/formats/formats.hpp"
#include "cli/profile/aggregator.hpp"
#include "cli/recording/process_parser.hpp"
#include "tests/unit/catch.hpp"
#include "tests/unit/recording_builder.hpp"

using namespace perfregion;
using namespace perfregion::testing;

namespace {

ProcessBuilder two_regions() {
    ProcessBuilder process;
    const uint64_t thread = process.add_thread(7);
    const uint64_t outer = process.add_node(thread, 0, "outer");
    process.add_calls(outer, {1000});
    process.add_calls(process.add_node(thread, outer, "inner"), {1, 2, 3, 4, 5, 6, 7, 8, 9});
    process.end_thread(thread, 2000);
    return process;
}

}  // namespace

TEST_CASE("a manifest's escapes, warnings and unknown keys") {
    const RecordingFolder folder(
        "arg=a\\\\n\\nb\narg=\nlater=1\nwarning=static it is static\nexit_signal=9\n");
    const Report report = report_in(folder.path);
    CHECK(report.run.command == std::vector<std::string>{"./app", "a\\n\nb", ""});
    CHECK((report.run.ending.signal == 9 && !report.run.ending.code));
    REQUIRE(report.warnings.size() == 1);
    CHECK(warnings_of(report, "static").at(0) == "it is static");
}

TEST_CASE("what is not a recording of this format is refused by name") {
    const RecordingFolder folder("format=2\n");
    CHECK_THROWS_WITH(report_in(folder.path), ContainsSubstring("manifest has format 2"));
    CHECK_THROWS_WITH(report_in(folder.path / "absent"), ContainsSubstring("no recording in"));
}

TEST_CASE("a file that is in both folders counts once, and one of another run not at all") {
    const RecordingFolder live;
    const RecordingFolder folder("live=" + live.path.string() + "\n");
    ProcessBuilder process = two_regions();
    live.write("both.process", process.bytes());
    folder.write("both.process", process.bytes());
    live.write("live.process", process.bytes());
    folder.write("moved.process", process.bytes());
    process.header().run = kRun + 1;
    folder.write("stale.process", process.bytes());
    process.header().format = 2;
    folder.write("newer.process", process.bytes());

    const Report report = report_in(folder.path);
    CHECK(count_in(report, "outer").value == 3000);
    CHECK_THAT(warnings_of(report, "other-run").at(0), ContainsSubstring("stale.process"));
    CHECK_THAT(warnings_of(report, "damaged").at(0), ContainsSubstring("newer.process has format 2"));
}

TEST_CASE("without a launcher, the first process tells how the program ended") {
    const RecordingFolder folder("");
    ProcessBuilder process = two_regions();
    process.header().began_run = 1;
    const int writer = open(folder.write("a.process", process.bytes()).c_str(), O_RDONLY);
    REQUIRE(flock(writer, LOCK_SH) == 0);
    const Report running = report_in(folder.path);
    CHECK((running.running && !running.run.ending.code));
    close(writer);

    process.header().exited = 1;
    process.header().exit_code = 3;
    folder.write("a.process", process.bytes());
    const Report ended = report_in(folder.path);
    CHECK((!ended.running && ended.run.ending.code == 3));
}

TEST_CASE("a cut file says so, and gives the nodes before the cut") {
    ProcessBuilder process = two_regions();
    const std::string_view whole = process.bytes();
    for (size_t size = 0; size < whole.size(); size += 37) {
        REQUIRE_THAT(parse_process(whole.substr(0, size), false).problem, ContainsSubstring("cut short"));
    }
    CHECK(parse_process(whole.substr(0, whole.size() - 1), false).process.value().nodes.size() == 2);
}

TEST_CASE("a damaged file gives a report or a message") {
    std::mt19937_64 random(6);
    ProcessBuilder sound = two_regions();
    const uint64_t words_before_histogram = (sound.bytes().size() - 6000) / 4;
    int reported = 0;
    for (int trial = 0; trial < 1500; ++trial) {
        ProcessBuilder process = sound;
        const std::string_view bytes = process.bytes();
        for (int i = 0; i < 12; ++i) {
            const uint32_t values[] = {0,
                                       1,
                                       UINT32_MAX,
                                       0x80000000,
                                       static_cast<uint32_t>(random() % 64 * 64),
                                       static_cast<uint32_t>(random())};
            const uint64_t word = random() % words_before_histogram;
            process.at<uint32_t>(4 * word) = values[random() % std::size(values)];
        }
        const ParsedProcess parsed = parse_process(bytes, false);
        REQUIRE((parsed.process || !parsed.problem.empty()));
        if (!parsed.process) continue;
        Aggregator aggregator({true, true});
        aggregator.add(*parsed.process);
        const Report report = perfregion::report_of(std::move(aggregator).finish({}, {}));
        for (const Format& format : kFormats) {
            if (format.write == write_perfetto && !report.has_series) continue;
            if (format.write == write_folded || format.write == write_callgrind) continue;
            REQUIRE(rendered(report, format.name).ends_with('\n'));
        }
        ++reported;
    }
    CHECK(reported > 1000);
}

TEST_CASE("a node that is being written is read between two calls") {
    ProcessBuilder process;
    layout::NodeRecord& node = process.node(process.add_node(process.add_thread(7), 0, "x"));
    std::atomic<bool> stop = false;
    std::thread writer([&] {
        for (uint64_t calls = 1; !stop; ++calls) {
            for (uint32_t column = 0; column < ProcessBuilder::kColumns; ++column) {
                __atomic_store_n(&layout::tail_of<layout::ColumnTotals>(&node)[column].raw[calls & 1],
                                 10 * calls, __ATOMIC_RELEASE);
            }
            __atomic_store_n(&node.calls, calls, __ATOMIC_RELEASE);
        }
    });
    int torn = 0;
    for (int reads = 0; reads < 2000;) {
        const ParsedProcess parsed = parse_process(process.bytes(), true);
        const recorded::Node& copy = parsed.process->nodes.at(0);
        if (copy.calls == 0 || !parsed.problem.empty()) continue;
        ++reads;
        for (const recorded::Column& column : copy.columns) torn += column.raw != 10 * copy.calls ? 1 : 0;
    }
    stop = true;
    writer.join();
    CHECK(torn == 0);
}
