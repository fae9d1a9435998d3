#include "cli/commands/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <chrono>
#include <span>
#include <utility>

#include "cli/commands/completion/completion.hpp"
#include "cli/commands/diff_flags.hpp"
#include "cli/commands/mistakes.hpp"
#include "cli/commands/report_flags.hpp"
#include "cli/formats/text.hpp"
#include "cli/run/library.hpp"
#include "common/values/numbers.hpp"
#include "common/values/words.hpp"

namespace perfregion {
namespace {

constexpr const char* kExamples = R"(Examples:
  perfregion run ./app               profile the regions that ./app marks
  perfregion run --auto ./app        find and profile the hot functions and loops
  perfregion run -f parse ./app      profile a function of an unmodified program
  perfregion functions ./app         list the functions that can be hooked
  perfregion report --format json    show the last recording again, as JSON
  perfregion diff                    compare the last run with the one before
  perfregion doctor                  check what this machine can count
  perfregion calibrate               check that the counts are right on this machine
  perfregion run --help              the options of a command

Mark a region with region_begin("name") and region_end("name") from <perfregion.h>; link nothing.)";

constexpr const char* kRunExamples =
    R"(Options end at PROGRAM: all that follows is the program's. The report goes to standard error, and
the exit status is the program's; perfregion's own failures are 125, 126 and 127.

Values take any case, and a space before a unit: 1e3 or 10k, 1.5G, '100 ms', --hot=no.
Commas divide lists, but not inside brackets, as in -f 'open,find(int, long)'.

Examples:
  perfregion run ./app input.txt
  perfregion run --auto ./app input.txt
  perfregion run -e instructions,cycles,LLC-load-misses ./app
  perfregion run -e '{instructions,cycles}:uk,branch' ./app
  perfregion run --passes --repeat 5 -e cache,branch,tlb ./app
  perfregion run --series --metric 'cpi=cycles/instructions' ./app
  perfregion run --per-thread -o before ./app --threads 8
  perfregion run -f process_batch --ops arg2 --skip 10 ./app
  perfregion run -f 'db::Index::*' -f 'lzma_*@liblzma' ./app
  perfregion run -f malloc --callers 2 --every 100 ./app
  perfregion run -f query,probe --every 'probe=1000' ./app
  perfregion run -f sqlite3_exec --split arg2:string ./app
  perfregion run -f 'sqlite3*' --flat --sort self --report top.txt sqlite3 db
  perfregion run --lap epoll_wait ./server
  perfregion run --loop join.cpp:142 ./app
  perfregion run --openmp --per-thread ./solver
  mpirun -np 4 perfregion run ./solver
  perfregion run --interval 100ms ./static-app)";

constexpr const char* kFunctionsExamples = R"(PATTERN is as for `run --function`. The program is not run.

Examples:
  perfregion functions ./app
  perfregion functions ./app 'db::Index::*'
  perfregion functions --loops ./app main
  perfregion functions xz 'lzma_*@liblzma')";

constexpr const char* kReportExamples =
    R"(The program may still be running, or have crashed: every finished call is shown.

Examples:
  perfregion report
  perfregion report before --per-thread
  perfregion report job-1 job-2 --per-process
  perfregion report --flat --sort self
  perfregion report --watch
  perfregion report --since earlier.json
  perfregion report --filter 'db::*' --sort l1_mpki --top 10
  perfregion report --metric 'faults_per_ms = 1e6 * page-faults / time'
  perfregion report --format csv > regions.csv)";

constexpr Bounds kIntervals{100 * kMicrosecond, 24 * kHour};

Format format_named(const std::string& name) {
    return kFormats.at(choice_of_option("--format", name, "format", kFormats, &Format::name));
}

Format format_of_file(const std::string& file) {
    const auto* found = std::ranges::find_if(
        kFormats, [&](const Format& format) { return file.ends_with(fmt::format(".{}", format.name)); });
    return found == kFormats.end() ? kFormats[0] : *found;
}

CLI::Option* add_setting(CLI::App& app, const std::string& names, const std::string& type,
                         const std::string& help, const std::function<void(const std::string&)>& set) {
    return app.add_option_function<std::string>(names, set, help)->type_name(type)->take_last();
}

void add_style(CLI::App& app, ReportStyle& style) {
    add_setting(app, "--format", "FORMAT", "table (default), json, csv, html, perfetto, folded or callgrind",
                [&style](const std::string& name) { style.format = format_named(name); });
    app.add_flag_callback(
        "--per-thread", [&style] { style.breakdown.per_thread = true; },
        "Show each thread's part, and the imbalance");
    app.add_flag_callback(
        "--per-process", [&style] { style.breakdown.per_process = true; },
        "Show each process's part, and the imbalance");
    add_metric_option(app, style.metrics);
    add_selection_options(app, style);
}

void add_run(CLI::App& app, RunOptions& options) {
    CLI::App& run =
        *app.add_subcommand("run", "Run a program and report on its regions")->footer(kRunExamples);
    LaunchOptions& launch = options.launch;
    for (const SettingFlag& flag : kSettingFlags) {
        std::string help = flag.help;
        help.insert(std::min(help.find('\n'), help.size()), fmt::format(" [{}]", flag.variable));
        if (flag.type == nullptr) {
            // parse_options() has turned --hot=no into 0, which must override the variable.
            run.add_flag(flag.names, std::as_const(help))->each([&launch, &flag](const std::string& value) {
                launch.flags[flag.variable] = boolean_of(value).value_or(true) ? "1" : "0";
            });
            continue;
        }
        CLI::Option* option =
            add_setting(run, flag.names, flag.type, help,
                        [&launch, &flag](const std::string& value) { launch.flags[flag.variable] = value; });
        if (flag.joiner != 0) option->join(flag.joiner);
    }
    add_setting(run, "--interval", "TIME",
                "Count the whole process over time, such as every 100ms, 1s or 500us\n"
                "In place of regions: markers do nothing, and it cannot go with hooks or loops",
                [&launch](const std::string& text) {
                    const auto parse = [&](Problem& problem) {
                        return parse_duration(text, kIntervals, problem);
                    };
                    launch.interval = std::chrono::nanoseconds(value_of_option("--interval", parse));
                });
    run.add_flag_callback(
        "--auto", [&options] { options.picks_regions = true; },
        "Run the program twice: find its hot functions and loops, then count them exactly");
    add_repetition_options(run, options.repetition);
    add_style(run, options.style);
    add_setting(run, "--report", "FILE",
                "Write the report to FILE, or with - to standard output\nA name in .json, .csv or .html sets "
                "the format",
                [&options](const std::string& file) {
                    if (file.empty()) throw CLI::ValidationError("--report needs a file name");
                    options.report_file = file;
                });
    run.add_flag_callback(
        "-q,--quiet", [&options] { options.quiet = true; },
        "Print no report; `perfregion report` shows it later");
}

void add_report(CLI::App& app, ReportOptions& options) {
    add_style(
        *app.add_subcommand("report", "Show a recording, or several as one; DIR is perfregion-out by default")
             ->footer(kReportExamples),
        options.style);
    add_setting(*app.get_subcommand("report"), "--since", "SAVED.json",
                "Only what happened after this JSON report of the same run",
                [&options](const std::string& file) { options.style.since = file; });
    app.get_subcommand("report")->add_flag_callback(
        "--watch", [&options] { options.watches = true; }, "Redraw every second, until the program ends");
}

void add_list(CLI::App& app, ListOptions& options) {
    CLI::App& list =
        *app.add_subcommand("list", "List the events and sets that work here")->footer(kListExamples);
    list.add_flag_callback(
        "--all", [&options] { options.all = true; }, "Also those that do not, with the reason");
    list.add_flag_callback(
        "--codes", [&options] { options.codes = true; }, "Show TYPE:CONFIG in place of descriptions");
}

void add_calibrate(CLI::App& app, CalibrateOptions& options) {
    CLI::App& calibrate =
        *app.add_subcommand("calibrate", "Check the counts against known work, and measure the markers")
             ->footer(kCalibrateExamples);
    calibrate.add_flag_callback(
        "--quick", [&options] { options.quick = true; }, "Few and short calls, for a model or an emulator");
    add_setting(calibrate, "--format", "FORMAT", "table (default) or json",
                [&options](const std::string& name) {
                    constexpr std::array<std::string_view, 2> kNames{"table", "json"};
                    options.json = kNames.at(choice_of_option("--format", name, "format", kNames)) == "json";
                });
}

FunctionsOptions functions_options(const std::vector<std::string>& operands, bool lists_loops) {
    if (operands.empty())
        throw CLI::ValidationError("no program to look at: try `perfregion functions ./app`");
    if (operands.size() > 2)
        throw CLI::ValidationError("functions takes a program and one pattern; put a glob in quotes");
    return {operands[0], operands.size() == 2 ? std::optional(operands[1]) : std::nullopt, lists_loops};
}

const char* operands_of(const std::string& command) {
    return command == "run"         ? "[OPTIONS] [--] PROGRAM [ARGS...]"
           : command == "report"    ? "[OPTIONS] [DIR...]"
           : command == "diff"      ? "[OPTIONS] [OLD [NEW]], or --regions A B [RUN]"
           : command == "list"      ? "[OPTIONS] [PATTERN]"
           : command == "doctor"    ? "[OPTIONS]"
           : command == "calibrate" ? "[OPTIONS]"
           : command == "functions" ? "PROGRAM [PATTERN]"
                                    : "COMMAND [OPTIONS]";
}

class HelpFormatter : public CLI::Formatter {
    std::string make_usage(const CLI::App* app, std::string name) const override {
        return fmt::format("Usage: {} {}\n", name, operands_of(app->get_name()));
    }
};

class TopCommand : public CLI::App {
public:
    TopCommand() : CLI::App("Tells what the hardware did inside regions of a program.", "perfregion") {
        formatter(std::make_shared<HelpFormatter>());
        get_formatter()->column_width(26);
        footer(kExamples);
        set_version_flag("-V,--version", "perfregion " PERFREGION_VERSION, "Print the version and exit");
        add_flag_callback(
            "--prefix", [] { throw CLI::CallForVersion(installed_prefix().string(), 0); },
            "Print the folder that holds bin/, lib/ and include/, and exit");
    }
};

// The commands, and what their options fill in. They are added in the order in which the help lists them.
struct Definitions {
    TopCommand app;
    RunOptions run;
    ReportOptions report;
    std::optional<DiffFlags> diff;
    bool lists_loops = false;
    ListOptions list;
    CalibrateOptions calibrate;

    Definitions() {
        add_run(app, run);
        add_report(app, report);
        diff.emplace(app);
        app.add_subcommand("functions", "List the functions that can be hooked, and why the rest cannot")
            ->footer(kFunctionsExamples)
            ->add_flag("--loops", lists_loops, "List their loops, and whether `run --loop` can probe each");
        add_list(app, list);
        app.add_subcommand("doctor", "Check what this machine lets you count, and how to fix it")
            ->footer(kDoctorExamples);
        add_calibrate(app, calibrate);
    }
};

CommandGrammar grammar_of(const CLI::App& app) {
    CommandGrammar command{
        app.get_name(), app.get_description(), operands_of(app.get_name()), app.get_footer(), {}};
    for (const CLI::Option* option : app.get_options()) {
        OptionGrammar& added = command.options.emplace_back();
        for (const std::string& name : option->get_snames()) added.names.push_back("-" + name);
        for (const std::string& name : option->get_lnames()) added.names.push_back("--" + name);
        if (option->get_items_expected_min() > 0) added.value = option->get_type_name();
        added.help = option->get_description();
    }
    return command;
}

CLI::App& command_named(CLI::App& app, const std::string& name) {
    for (CLI::App* command : app.get_subcommands({})) {
        if (command->get_name() == name) return *command;
    }
    throw CLI::ValidationError(unknown_command(command_line_grammar(), name));
}

// A word that begins with a dash.
struct OptionWord {
    std::string name;
    std::optional<std::string> value;
    bool needs_value;
};

OptionWord option_in_word(const CLI::App& app, const std::string& word) {
    const bool is_long = word[1] == '-';
    const std::string name = word.substr(0, is_long ? word.find('=') : 2);
    const CLI::Option* option = app.get_option_no_throw(name);
    const bool needs_value = option != nullptr && option->get_items_expected_min() > 0;
    const bool has_value = name.size() < word.size();
    if (option == nullptr || (has_value && !needs_value && !is_long))
        throw CLI::ValidationError(unknown_option(command_line_grammar(), app.get_name(), word));
    if (!has_value) return {name, std::nullopt, needs_value};
    return {name, word.substr(name.size() + (is_long ? 1 : 0)), needs_value};
}

// As CLI11 takes it.
std::string switch_word(const OptionWord& option) {
    if (!option.value) return option.name;
    const auto parse = [&](Problem& problem) { return parse_boolean(*option.value, problem); };
    return option.name + (value_of_option(option.name, parse) ? "=1" : "=0");
}

// Parses the options and returns the operands. CLI11 never sees an operand, since it would interpret some.
std::vector<std::string> parse_options(CLI::App& app, std::span<const std::string> arguments,
                                       bool end_at_operand) {
    std::vector<std::string> options;
    std::vector<std::string> operands;
    bool ended = false;
    for (size_t i = 0; i < arguments.size(); ++i) {
        const std::string& argument = arguments[i];
        if (ended || argument.size() < 2 || argument[0] != '-') {
            operands.push_back(argument);
            ended = ended || end_at_operand;
        } else if (argument == "--") {
            ended = true;
        } else if (const OptionWord option = option_in_word(app, argument); !option.needs_value) {
            options.push_back(switch_word(option));
        } else if (!option.value && i + 1 == arguments.size()) {
            throw CLI::ValidationError(option.name + " needs a value");
        } else {
            options.insert(options.end(), {option.name, option.value ? *option.value : arguments[++i]});
        }
    }
    std::reverse(options.begin(), options.end());
    app.parse(options);
    return operands;
}

}  // namespace

Grammar command_line_grammar() {
    const Definitions definitions;
    Grammar grammar{grammar_of(definitions.app), {}};
    for (const CLI::App* command : definitions.app.get_subcommands({}))
        grammar.commands.push_back(grammar_of(*command));
    return grammar;
}

Command parse_command_line(const std::vector<std::string>& arguments) {
    if (!arguments.empty() && arguments[0] == "__complete")
        return Reply{complete(command_line_grammar(), std::span(arguments).subspan(1))};

    Definitions definitions;
    auto& [app, run, report, diff, lists_loops, list, calibrate] = definitions;
    CLI::App* command = &app;
    try {
        const std::vector<std::string> words = parse_options(app, arguments, true);
        if (words.empty()) return Reply{app.help(), kCommandFailed};
        if (words[0] == "help") {
            if (words.size() > 1) command = &command_named(app, words[1]);
            throw CLI::CallForHelp();
        }
        command = &command_named(app, words[0]);
        const bool is_run = words[0] == "run";
        std::vector<std::string> operands = parse_options(*command, std::span(words).subspan(1), is_run);
        if (is_run) {
            if (operands.empty()) throw CLI::ValidationError(missing_program(command_line_grammar(), words));
            run.words.assign(words.begin() + 1, words.end() - std::ssize(operands));
            std::erase_if(run.words, [](const std::string& word) {
                return word == "--auto" || word.starts_with("--auto=");
            });
            run.launch.command = std::move(operands);
            if (run.report_file && command->count("--format") == 0)
                run.style.format = format_of_file(*run.report_file);
            return run;
        }
        if (words[0] == "list") {
            if (operands.size() > 1)
                throw CLI::ValidationError("list takes one pattern; put a glob in quotes");
            if (!operands.empty()) list.pattern = operands[0];
            return list;
        }
        if (words[0] == "doctor") {
            if (!operands.empty()) throw CLI::ValidationError("doctor takes no arguments");
            return DoctorOptions{};
        }
        if (words[0] == "calibrate") {
            if (!operands.empty()) throw CLI::ValidationError("calibrate takes no arguments");
            return calibrate;
        }
        if (words[0] == "diff") return diff->with(std::move(operands));
        if (words[0] == "functions") return functions_options(operands, lists_loops);
        if (report.watches && report.style.format.name != "table" && report.style.format.name != "json" &&
            report.style.format.name != "csv")
            throw CLI::ValidationError(
                "--watch repeats a table, JSON or CSV; for another format, leave it out");
        report.directories = std::move(operands);
        return report;
    } catch (const CLI::CallForHelp&) {
        return Reply{command->help(command == &app ? "" : app.get_name())};
    } catch (const CLI::CallForVersion& version) {
        return Reply{fmt::format("{}\n", version.what())};
    } catch (const CLI::Error& error) {
        return Reply{fmt::format("perfregion: {}\nSee `perfregion {}--help`.\n", as_printable(error.what()),
                                 command == &app ? "" : command->get_name() + " "),
                     command->get_name() == "run" ? kLauncherFailed : kCommandFailed};
    }
}

}  // namespace perfregion
