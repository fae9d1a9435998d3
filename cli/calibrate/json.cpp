#include <fmt/core.h>

#include "cli/calibrate/formats.hpp"
#include "cli/render/json_series.hpp"

namespace perfregion::calibrate {
namespace {

std::string number(std::optional<double> value) { return value ? fmt::format("{:.12g}", *value) : "null"; }

std::string text_or_null(const std::string& text) { return text.empty() ? "null" : json_string(text); }

const char* key_of(Outcome outcome) {
    return outcome == Outcome::pass ? "pass" : outcome == Outcome::fail ? "fail" : "not-run";
}

template <class Item, class Write>
std::string list_of(const std::vector<Item>& items, const char* lead, Write write) {
    std::string text;
    for (const Item& item : items) text += fmt::format("{}{}{}", text.empty() ? "" : ",", lead, write(item));
    return text;
}

std::string quartiles_json(const std::optional<Quartiles>& of) {
    if (!of) return "null";
    return fmt::format(R"({{"first":{},"calls":{},"min":{},"q1":{},"median":{},"q3":{},"max":{}}})",
                       number(of->first), of->calls, number(of->min), number(of->q1), number(of->median),
                       number(of->q3), number(of->max));
}

std::string check_json(const Check& check) {
    return fmt::format(
        R"({{"work":{},"event":{},"result":"{}","expected":{},"tolerance":{},"got":{},"reason":{}}})",
        json_string(check.work), json_string(check.event), key_of(check.outcome), number(check.expected),
        number(check.tolerance), number(check.got), text_or_null(check.reason));
}

std::string event_json(const EventFindings& event) {
    return fmt::format(
        R"({}:{{"raw":{},"subtracted":{},"empty":{},"error":{},"within_5_percent":{},"within_1_percent":{}}})",
        json_string(event.name), number(event.raw), number(event.subtracted), quartiles_json(event.empty),
        number(event.error), number(event.trusted_from(5)), number(event.trusted_from(1)));
}

std::string trial_json(const Trial& trial) {
    return fmt::format(
        "{{\"events\":[{}],\"start_up_ns\":{},\"gigahertz\":{},\"warnings\":[{}],\n   \"clock_ns\":{},\n"
        "   \"begin_ns\":{},\n   \"end_ns\":{},\n   \"counts\":{{{}}},\n   \"checks\":[{}]}}",
        list_of(trial.events, "", json_string), number(trial.start_up), number(trial.gigahertz),
        list_of(trial.warnings, "", json_string), quartiles_json(trial.clock), quartiles_json(trial.begin),
        quartiles_json(trial.end), list_of(trial.counts, "\n    ", event_json),
        list_of(trial.checks, "\n    ", check_json));
}

std::string mode_json(const ModeFindings& mode) {
    return fmt::format(R"({{"mode":"{}","works":{},"reason":{},"left_out":[{}],"trials":[{}]}})", mode.name,
                       mode.obstacle.empty(), text_or_null(mode.obstacle),
                       list_of(mode.left_out, "\n  ", check_json), list_of(mode.trials, "\n  ", trial_json));
}

}  // namespace

void write_json(const Findings& findings, Output& out) {
    out << fmt::format(R"({{"format":1,"version":"{}","host":{{"cpu":{},"kernel":{}}},"quick":{},)",
                       PERFREGION_VERSION, text_or_null(findings.cpu), text_or_null(findings.kernel),
                       findings.quick)
        << fmt::format(R"("result":"{}","passed":{},"failed":{},"not_run":{},"modes":[{}]}})",
                       key_of(findings.outcome()), findings.checks_that(Outcome::pass),
                       findings.checks_that(Outcome::fail), findings.checks_that(Outcome::not_run),
                       list_of(findings.modes, "\n ", mode_json))
        << "\n";
}

}  // namespace perfregion::calibrate
