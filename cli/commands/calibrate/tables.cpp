#include <fmt/format.h>

#include <cmath>
#include <set>

#include "cli/commands/calibrate/formats.hpp"
#include "cli/commands/calibrate/probe_run.hpp"
#include "cli/formats/numbers.hpp"
#include "cli/formats/terminal.hpp"
#include "cli/formats/text.hpp"

namespace perfregion::calibrate {
namespace {

std::string whole(std::optional<double> value) { return value ? format_count(std::llround(*value)) : "-"; }

std::string label_of(const Trial& trial) {
    return trial.events.size() == 1 ? trial.events[0] : "+ " + trial.events.back();
}

std::vector<std::string> quartile_headings() { return {"first", "min", "q1", "median", "q3", "max"}; }

void add_quartiles(Row& row, const std::optional<Quartiles>& of) {
    if (!of) return row.cells.resize(row.cells.size() + quartile_headings().size(), {"-"});
    row.cells.push_back({whole(of->first)});
    for (const double value : {of->min, of->q1, of->median, of->q3, of->max})
        row.cells.push_back({whole(value)});
}

void print_times(const ModeFindings& mode, Output& out) {
    std::vector<Row> rows;
    for (const Trial& trial : mode.trials) {
        if (trial.counts.empty()) continue;
        Row& row = rows.emplace_back(Row{fmt::format("{} ({})", trial.events.size(), label_of(trial)), {}});
        add_quartiles(row, trial.begin);
        add_quartiles(row, trial.end);
    }
    std::vector<Column> columns;
    add_columns(columns, "begin, ns", quartile_headings());
    add_columns(columns, "end, ns", quartile_headings());
    print_sheet(out, sheet_of("events", columns, rows));
}

// The first event beside ever more others, and each event in the last trial that has it.
bool is_shown(const ModeFindings& mode, const Trial& trial, const std::string& event) {
    const auto has_it = [&](const Trial& other) {
        return std::ranges::count(other.counts, event, &EventFindings::name) != 0 &&
               other.events[0] == trial.events[0];
    };
    return std::none_of(&trial + 1, mode.trials.data() + mode.trials.size(), has_it);
}

void print_counts(const ModeFindings& mode, Output& out) {
    std::vector<Row> rows;
    for (const Trial& trial : mode.trials) {
        for (const EventFindings& event : trial.counts) {
            if (event.name != trial.events[0] && !is_shown(mode, trial, event.name)) continue;
            const char* unit = event.name == "time" || event.name == "task-clock" ? ", ns" : "";
            Row& row = rows.emplace_back(Row{event.name + unit, {}});
            row.cells = {{format_count(trial.events.size())}, {whole(event.raw)}, {whole(event.subtracted)}};
            add_quartiles(row, event.empty);
            for (const double percent : {5, 1}) row.cells.push_back({whole(event.trusted_from(percent))});
        }
    }
    std::vector<Column> columns{{"events"}, {"raw"}, {"less"}};
    add_columns(columns, "corrected", quartile_headings());
    add_columns(columns, "trust from", {"5%", "1%"});
    print_sheet(out, sheet_of("empty region", columns, rows));
}

void print_checks(const ModeFindings& mode, Output& out) {
    std::vector<Row> rows;
    for (const Trial& trial : mode.trials) {
        for (const Check& check : trial.checks) {
            const bool failed = check.outcome == Outcome::fail;
            if (!check.got || (!failed && !is_shown(mode, trial, check.event))) continue;
            rows.push_back({check.event + ", " + check.work,
                            {{format_count(trial.events.size())},
                             {whole(check.expected)},
                             {whole(check.tolerance)},
                             {whole(check.got)},
                             result_cell(check.outcome)}});
        }
    }
    print_sheet(out, sheet_of("check", {{"events"}, {"expected"}, {"within"}, {"median"}, {"result"}}, rows));
}

void print_notes(const ModeFindings& mode, Output& out) {
    std::set<std::string> said;
    const auto say = [&](const char* lead, const std::string& text) {
        if (said.empty()) out << "\n";
        if (said.insert(text).second) print_paragraph(out, lead, as_printable(text), Tone::caution);
    };
    std::vector<std::string> events;
    for (size_t i = 0; i < mode.left_out.size(); ++i) {
        const Check& check = mode.left_out[i];
        events.push_back(check.event);
        if (i + 1 < mode.left_out.size() && mode.left_out[i + 1].reason == check.reason) continue;
        say("not run: ", fmt::format("the checks of {}: {}", listed(events, ","), check.reason));
        events.clear();
    }
    for (const Trial& trial : mode.trials) {
        for (const Check& check : trial.checks) {
            if (check.outcome == Outcome::not_run)
                say("not run: ", fmt::format("{}, {}: {}", check.event, check.work, check.reason));
        }
        for (const std::string& warning : trial.warnings) say("warning: ", warning);
    }
}

void print_verdict(const Findings& findings, Output& out) {
    out << "\n";
    for (const ModeFindings& mode : findings.modes) {
        for (const Trial& trial : mode.trials) {
            for (const Check& check : trial.checks) {
                if (check.outcome != Outcome::fail) continue;
                const std::string what =
                    check.got ? fmt::format("expected {} within {}, got {}", whole(check.expected),
                                            whole(check.tolerance), whole(check.got))
                              : check.reason;
                print_paragraph(out, "FAILED: ",
                                fmt::format("mode {}, {}, {}: {} (with -e {})", mode.name, check.event,
                                            check.work, what, listed(trial.events, ",")),
                                Tone::caution);
            }
        }
    }
    write_metric_failures(findings.metrics, out);
    out << fmt::format("Checks: {} passed, {} failed, {} not run.\n", findings.checks_that(Outcome::pass),
                       findings.checks_that(Outcome::fail), findings.checks_that(Outcome::not_run));
    if (findings.outcome() == Outcome::not_run) out << "Nothing could be checked: see `perfregion doctor`.\n";
    if (findings.outcome() != Outcome::fail) return;
    print_paragraph(out, "",
                    "Do not trust those events in those modes here. If it happens again on an idle machine, "
                    "please file an issue with the output of `perfregion calibrate --format json` and of "
                    "`perfregion doctor`, and say whether this is a virtual machine.");
}

}  // namespace

void write_tables(const Findings& findings, Output& out) {
    out << "perfregion " PERFREGION_VERSION << (findings.quick ? ", quick calibration" : ", calibration");
    if (!findings.kernel.empty()) out << as_printable(fmt::format(": {}, {}", findings.cpu, findings.kernel));
    out << "\n";
    for (const ModeFindings& mode : findings.modes) {
        out << "\n";
        if (!mode.obstacle.empty()) {
            out << toned(out, Tone::strong, "Mode " + mode.name + " does not work here, and was not checked")
                << "\n";
            print_paragraph(out, "  ", as_printable(mode.obstacle));
            continue;
        }
        out << toned(out, Tone::strong, "Mode " + mode.name) << "\n";
        print_times(mode, out);
        print_counts(mode, out);
        print_checks(mode, out);
        print_notes(mode, out);
    }
    write_metric_table(findings.metrics, out);
    if (!findings.verdicts.empty()) write_verdict_table(findings.verdicts, out);
    print_verdict(findings, out);
}

}  // namespace perfregion::calibrate
