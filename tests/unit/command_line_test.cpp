#include "cli/commands/command_line.hpp"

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

TEST_CASE("help and the version") {
    check_reply({"--version"}, 0, "perfregion 0.");
    check_reply({"--help"}, 0, "Examples:");
    check_reply({"run", "--help"}, 0, "perfregion run [OPTIONS] [--] PROGRAM");
    check_reply({"help", "report"}, 0, "--per-thread");
    check_reply({}, 2, "Usage:");
}
