#include "cli/commands/mistakes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "common/base/nearest.hpp"
#include "common/base/strings.hpp"
#include "common/values/words.hpp"

namespace perfregion {
namespace {

constexpr std::string_view kCannotAttach =
    "perfregion cannot attach to a running process yet; start the program with `perfregion run`";

constexpr Hint kCommandHints[] = {
    {"stat profile count measure", "`perfregion run ./app` counts the program and its regions"},
    {"record sample",
     "`perfregion run --hot ./app` samples the program, and `perfregion report` shows it again"},
    {"top watch live", "`perfregion report --watch` follows a program that `perfregion run` has started"},
    {"annotate", "`perfregion run --hot ./app` shows the hottest lines"},
    {"script timechart export", "`perfregion report --format` writes json, csv, folded or perfetto"},
    {"flamegraph", "after `perfregion run --hot ./app`, use `perfregion report --format folded`"},
    {"probe trace ftrace", "`perfregion run -f FUNCTION ./app` measures each call of a function"},
    {"mem c2c", "`perfregion run -e cache ./app` counts the misses at each level of cache"},
    {"simulate", "use `perfregion run --mode simulate ./app`"},
    {"attach", kCannotAttach},
    {"compare", "use `perfregion diff`"},
    {"show view merge", "use `perfregion report`"},
    {"events evlist", "use `perfregion list`"},
    {"check info", "use `perfregion doctor`"},
    {"version", "use `perfregion --version`"},
};

// Of perf stat, perf record and likwid-perfctr.
constexpr Hint kRunHints[] = {
    {"-p --pid --tid --attach", kCannotAttach},
    {"-t",
     "perfregion cannot attach to a running thread yet. For a timeline, use --interval 100ms or --series"},
    {"-g",
     "for a group of events, use -e with cache, branch, tlb, flops or topdown; for call graphs, --callers N"},
    {"--group", "use -e with cache, branch, tlb, flops or topdown, or with '{a,b}'"},
    {"--call-graph", "use --callers N"},
    {"-a --all-cpus -G --cgroup -u --uid",
     "perfregion counts one program and its children, not the machine; for all of a process in each region, "
     "use --all-threads"},
    {"-C --cpu", "counts follow each thread on any CPU; to pin it, use `perfregion run taskset -c 0 ./app`"},
    {"-c", "to pin, use `perfregion run taskset -c 0 ./app`; to set how often --hot samples, --hot-rate HZ"},
    {"-F --freq --count", "use --hot-rate HZ"},
    {"-I --interval-print", "use --interval, with a unit: --interval 100ms"},
    {"-r", "use --repeat N"},
    {"-d --detailed", "use -e cache,branch,tlb"},
    {"--topdown --td-level", "use -e topdown"},
    {"-M --metrics", "use -e topdown, cache or flops, which bring their metrics, or --metric NAME=EXPR"},
    {"-D --delay", "use --skip N, which leaves out each region's first calls"},
    {"--marker", "markers always count, LIKWID's too; leave it out"},
    {"--all-user", "only user mode counts by default; leave it out"},
    {"--all-kernel", "give each event :k, as in -e cycles:k"},
    {"-x -O --field-separator", "use --format csv"},
    {"-j --json-output", "use --format json"},
    {"--simulate", "use --mode simulate"},
    {"-A --no-aggr --per-core", "use --per-thread"},
    {"-E", "`perfregion list PATTERN` finds events"},
};

constexpr Hint kReportHints[] = {
    {"-i --input", "name the recording without an option"},
    {"-o --output", "the result goes to standard output; redirect it with >"},
    {"--stdio", "the table is plain text; leave it out"},
    {"-g --call-graph", "record with `perfregion run --callers N`"},
};

// Unlike a word's, an option's case matters.
std::string_view hint_for_option(std::string_view name, std::string_view command) {
    std::span<const Hint> hints;
    if (command == "run" || command == "perfregion") hints = kRunHints;
    if (command == "report" || command == "diff") hints = kReportHints;
    if (command == "perfregion" && name == "-v") return "use --version";
    for (const Hint& hint : hints) {
        if (fmt::format(" {} ", hint.words).find(fmt::format(" {} ", name)) != std::string::npos)
            return hint.answer;
    }
    return {};
}

const OptionGrammar* option_called(const CommandGrammar& command, std::string_view name) {
    const auto found = std::ranges::find_if(command.options, [&](const OptionGrammar& option) {
        return std::ranges::count(option.names, name) != 0;
    });
    return found == command.options.end() ? nullptr : &*found;
}

const CommandGrammar& command_called(const Grammar& grammar, std::string_view name) {
    const auto found = std::ranges::find(grammar.commands, name, &CommandGrammar::name);
    return found == grammar.commands.end() ? grammar.top : *found;
}

std::string_view without_dashes(std::string_view name) {
    return after_chars(name, name.find_first_not_of('-'));
}

// As --json is meant.
bool names_a_format(const CommandGrammar& command, std::string_view name) {
    const OptionGrammar* format = option_called(command, "--format");
    std::string words = format != nullptr ? format->help : "";
    std::erase(words, ',');
    return name.size() > 2 && is_among(name, words);
}

NearestName nearest_option(const CommandGrammar& command, std::string_view name) {
    NearestName nearest(without_dashes(name));
    for (const OptionGrammar& option : command.options) nearest.offer(without_dashes(option.names.back()));
    return nearest;
}

std::vector<std::string> commands_with(const Grammar& grammar, std::string_view name) {
    std::vector<std::string> names;
    for (const CommandGrammar& command : grammar.commands) {
        if (option_called(command, name) != nullptr) names.push_back(fmt::format("`{}`", command.name));
    }
    return names;
}

}  // namespace

std::string unknown_command(const Grammar& grammar, std::string_view word) {
    const std::string start = fmt::format("unknown command {}", in_quotes(word).view());
    if (const std::string_view hint = hint_for(word, kCommandHints); !hint.empty())
        return fmt::format("{}; {}", start, hint);
    NearestName nearest(word);
    for (const CommandGrammar& command : grammar.commands) nearest.offer(command.name);
    nearest.offer("help");
    if (!nearest.best().empty()) return start + nearest.question().c_str();
    return fmt::format("{}; to profile a program, put `run` before it", start);
}

std::string unknown_option(const Grammar& grammar, std::string_view command, std::string_view word) {
    const CommandGrammar& own = command_called(grammar, command);
    const std::string_view whole = first_chars(word, word.find('='));
    const std::string start = fmt::format("unknown option {}", in_quotes(whole).view());
    const NearestName nearest = nearest_option(own, whole);
    const std::string as_long = fmt::format("--{}", without_dashes(whole));
    if (option_called(own, as_long) != nullptr) return start + nearest.question("--").c_str();

    // -p123 is -p, but -pid is --pid.
    const std::string_view name = word.starts_with("--") ? whole : first_chars(word, 2);
    if (option_called(own, name) != nullptr)
        return fmt::format("{} takes no value; give each option its own -", name);
    for (const std::string_view form : {std::string_view(as_long), name}) {
        if (const std::string_view hint = hint_for_option(form, command); !hint.empty())
            return fmt::format("{}; {}", start, hint);
    }
    if (names_a_format(own, without_dashes(whole)))
        return fmt::format("{}; use --format {}", start, without_dashes(whole));
    const std::vector<std::string> others = commands_with(grammar, name);
    if (others.empty()) return start + nearest.question("--").c_str();
    if (&own == &grammar.top)
        return fmt::format("{}; it goes after the command {}", start, fmt::join(others, " or "));
    return fmt::format("{}; it belongs to {}{}", start, fmt::join(others, " and "),
                       nearest.question("--").view());
}

std::string missing_program(const Grammar& grammar, std::span<const std::string> words) {
    // As with likwid-perfctr's -m and -f, which take no value.
    if (words.size() > 2 && access(words.back().c_str(), X_OK) == 0) {
        const std::string& name = words[words.size() - 2];
        const OptionGrammar* option = option_called(command_called(grammar, "run"), name);
        if (option != nullptr && !option->value.empty())
            return fmt::format("no program to run: {} took {} as its {}", name,
                               in_quotes(words.back()).view(), option->value);
    }
    return "no program to run: try `perfregion run ./app`";
}

}  // namespace perfregion
