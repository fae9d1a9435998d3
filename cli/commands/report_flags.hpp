// The options for metrics, repeated runs and the choice of regions. Only command_line.cpp includes this.
#pragma once
#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <iterator>

#include "cli/commands/options.hpp"
#include "common/values/numbers.hpp"
#include "common/values/words.hpp"

namespace perfregion {

// What `parse` makes of an option's text. It is given a Problem to fill in.
template <class Parse>
auto value_of_option(const std::string& option, Parse parse) {
    Problem problem;
    const auto value = parse(problem);
    if (!value) throw CLI::ValidationError(option, problem.c_str());
    return *value;
}

template <class Choices, class NameOf = std::identity>
size_t choice_of_option(const std::string& option, std::string_view text, std::string_view what,
                        const Choices& choices, NameOf name_of_choice = {}) {
    std::vector<std::string_view> names;
    std::ranges::transform(choices, std::back_inserter(names), name_of_choice);
    return value_of_option(option,
                           [&](Problem& problem) { return parse_choice(text, what, names, problem); });
}

inline void add_count_option(CLI::App& app, const std::string& name, uint64_t most, const std::string& help,
                             const std::function<void(uint64_t)>& set) {
    const auto parse = [=](const std::string& text) {
        set(value_of_option(name, [&](Problem& problem) { return parse_count(text, {1, most}, problem); }));
    };
    app.add_option_function<std::string>(name, parse, help)->type_name("N")->take_last();
}

inline void add_metric_option(CLI::App& app, std::vector<MetricDefinition>& metrics) {
    const auto parse = [&metrics](const CLI::results_t& texts) {
        try {
            for (const std::string& text : texts)
                std::ranges::move(parse_metrics(text), std::back_inserter(metrics));
        } catch (const ExpressionError& error) {
            throw CLI::ValidationError("--metric", error.what());
        }
        return true;
    };
    app.add_option("--metric", parse,
                   "Add a metric, such as 'cpi=cycles/instructions'; repeatable\n"
                   "It may use + - * / ( ), numbers, events, time, elapsed, calls, ops, threads and ranks")
        ->type_name("NAME=EXPR")
        ->take_all();
}

inline void add_repetition_options(CLI::App& run, Repetition& repetition) {
    add_count_option(run, "--repeat", kMostRepeats, "Run the program N times, for the mean and the spread",
                     [&repetition](uint64_t count) { repetition.repeats = count; });
    run.add_flag_callback(
        "--passes", [&repetition] { repetition.passes = true; },
        "Run it once for each group of events that fits, for exact counts");
}

inline void add_selection_options(CLI::App& report, ReportStyle& style) {
    Selection& selection = style.selection;
    const auto add = [&](const char* name, const char* type, std::optional<std::string>& value,
                         const char* help) {
        report
            .add_option_function<std::string>(
                name, [&value](const std::string& text) { value = text; }, help)
            ->type_name(type)
            ->take_last();
    };
    add("--sort", "KEY", selection.sort,
        "By name, or largest first by self, calls, ops, elapsed, an event or a metric");
    add("--filter", "PATTERN", selection.filter,
        "Only regions whose name has this text, or matches this glob; or a list of them");
    add_count_option(report, "--top", INT64_MAX, "Only the first N regions by --sort, or by time",
                     [&selection](uint64_t count) { selection.top = count; });
    report.add_flag_callback(
        "--flat", [&style] { style.breakdown.grouping = Grouping::name; },
        "One region for each name, summed over its paths");
    report.add_flag_callback(
        "--all", [&style] { style.shows_all = true; },
        "Every region, figure and warning in the table, not one screen");
}

}  // namespace perfregion
