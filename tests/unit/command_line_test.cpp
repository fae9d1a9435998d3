#include "cli/commands/command_line.hpp"

#include <algorithm>
#include <chrono>

#include "tests/unit/catch.hpp"

using namespace perfregion;

namespace {

using Words = std::vector<std::string>;

void check_reply(const Words& arguments, int status, const std::string& text) {
    const Reply reply = std::get<Reply>(parse_command_line(arguments));
    CHECK(reply.status == status);
    CHECK_THAT(reply.text, ContainsSubstring(text));
}

}  // namespace

TEST_CASE("the program's arguments pass untouched") {
    const Words program{"./app", "--", "", "--help", "-e", "[a,b]", "run", "++", "--format=x"};
    for (Words arguments : {Words{"run"}, Words{"run", "--"}, Words{"run", "-m", "read", "--per-thread"}}) {
        arguments.insert(arguments.end(), program.begin(), program.end());
        CHECK(std::get<RunOptions>(parse_command_line(arguments)).launch.command == program);
    }
    CHECK(std::get<RunOptions>(parse_command_line({"run", "--", "-x"})).launch.command == Words{"-x"});
}

TEST_CASE("options take their values in every usual spelling") {
    const auto run =
        std::get<RunOptions>(parse_command_line({"run", "-ecycles", "--events=cpu/event=1/", "-o", "[a,b]",
                                                 "-m", "read", "--mode", "ioctl", "--format=csv", "app"}));
    CHECK(run.launch.flags.at(variable::kEvents) == "cycles,cpu/event=1/");
    CHECK(run.launch.flags.at(variable::kOutput) == "[a,b]");
    CHECK(run.launch.flags.at(variable::kMode) == "ioctl");
    CHECK(run.style.format.name == "csv");
    CHECK(std::get<RunOptions>(parse_command_line({"run", "-o", "report", "app"}))
              .launch.flags.at(variable::kOutput) == "report");
    CHECK(std::get<RunOptions>(parse_command_line({"run", "--events=", "app"}))
              .launch.flags.at(variable::kEvents)
              .empty());
    CHECK(std::get<RunOptions>(parse_command_line({"run", "app"})).launch.flags.empty());

    const auto report = std::get<ReportOptions>(parse_command_line({"report", "run", "--per-process"}));
    CHECK((report.directories == std::vector<std::string>{"run"} && report.style.breakdown.per_process &&
           !report.style.breakdown.per_thread));
}

TEST_CASE("a mistake is refused with the nearest valid name") {
    check_reply({"run", "--evnts=cycles", "app"}, 125, "did you mean '--events'");
    check_reply({"run", "--format", "jsn", "app"}, 125, "did you mean 'json'");
    check_reply({"run", "-e"}, 125, "-e needs a value");
    check_reply({"run"}, 125, "no program");
    check_reply({"report", "--per-threads"}, 2, "did you mean '--per-thread'");
    check_reply({"repot"}, 2, "did you mean 'report'");
    check_reply({"--versoin"}, 2, "did you mean '--version'");
}

TEST_CASE("the words of perf and likwid-perfctr get an answer, and nonsense gets no suggestion") {
    for (const char* option : {"--pid", "--pid=1", "-p", "-p1", "-pid"})
        check_reply({"run", option, "app"}, 125, "cannot attach");
    check_reply({"run", "-g", "MEM", "app"}, 125, "use -e with cache");
    check_reply({"run", "-C", "0", "app"}, 125, "taskset");
    check_reply({"run", "-m", "/bin/sh"}, 125, "-m took '/bin/sh' as its MODE");
    check_reply({"run", "--json", "app"}, 125, "use --format json");
    check_reply({"run", "-repeat", "app"}, 125, "did you mean '--repeat'");
    check_reply({"run", "--zzz", "app"}, 125, "unknown option '--zzz'\n");
    check_reply({"run", "--format", "xml", "app"}, 125, "unknown format 'xml'; give table, json,");
    check_reply({"diff", "--format", "md"}, 2, "did you mean 'markdown'");
    check_reply({"report", "--hot"}, 2, "it belongs to `run`\n");
    check_reply({"stat", "./app"}, 2, "`perfregion run ./app`");
    check_reply({"record", "./app"}, 2, "`perfregion run --hot ./app`");
    check_reply({"./app"}, 2, "put `run` before it");
    check_reply({"-e", "cycles", "./app"}, 2, "after the command `run`");
}

TEST_CASE("options take values as people write them") {
    const auto run = std::get<RunOptions>(
        parse_command_line({"run", "--interval", "100 MS", "--repeat=1e1", "--top", " 1k ", "--format",
                            "JSON", "--hot=No", "--series=on", "--openmp", "--flat=off", "--all=yes",
                            "--auto=true", "--metric", "a=1 +\n2, b={cpu/event=1,umask=2/}", "app"}));
    CHECK(run.launch.interval == std::chrono::milliseconds(100));
    CHECK(run.repetition.repeats == 10);
    CHECK(run.style.selection.top == 1000U);
    CHECK(run.style.format.name == "json");
    CHECK(run.launch.flags ==
          FlagValues{{variable::kHot, "0"}, {variable::kSeries, "1"}, {variable::kOpenMp, "1"}});
    CHECK((run.style.breakdown.grouping != Grouping::name && run.style.shows_all && run.picks_regions));
    CHECK(std::ranges::count(run.words, "--auto=true") == 0);
    REQUIRE(run.style.metrics.size() == 2);
    CHECK(run.style.metrics[0].expression.value({}) == 3);
    CHECK(run.style.metrics[1].expression.names == Words{"cpu/event=1,umask=2/"});
    CHECK(std::get<CalibrateOptions>(parse_command_line({"calibrate", "--format", "Json"})).json);
    check_reply({"run", "--hot=maybe", "app"}, 125, "neither on nor off");
}

TEST_CASE("gates are lists, with spaces anywhere") {
    const auto options = std::get<DiffOptions>(parse_command_line(
        {"diff", "--per", "CALL", "--fail-above", " instructions = 2 % , cpu/event=1,umask=2/=.1%;a,b=1e1%,",
         "--fail-above=c=0%"}));
    std::vector<std::pair<std::string, double>> gates;
    gates.reserve(options.gates.size());
    for (const diff::Gate& gate : options.gates) gates.emplace_back(gate.name, gate.percent.value_or(-1));
    CHECK(gates == decltype(gates){
                       {"instructions", 2}, {"cpu/event=1,umask=2/", 0.1}, {"a", 10}, {"b", 10}, {"c", 0}});
    CHECK(options.per == diff::Per::call);
    check_reply({"diff", "--fail-above", "a=1,5%"}, 2, "has a comma");
    check_reply({"diff", "--fail-above", "a=2"}, 2, "has no %");
    check_reply({"diff", "--fail-above", "a=2,b=3%"}, 2, "each limit needs its %");
    check_reply({"diff", "--fail-above", "a=1e999%"}, 2, "too large");
}

TEST_CASE("help and the version") {
    check_reply({"--version"}, 0, "perfregion 0.");
    check_reply({"--help"}, 0, "Examples:");
    check_reply({"run", "--help"}, 0, "perfregion run [OPTIONS] [--] PROGRAM");
    check_reply({"help", "report"}, 0, "--per-thread");
    check_reply({}, 2, "Usage:");
}
