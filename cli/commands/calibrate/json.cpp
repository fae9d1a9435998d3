#include <fmt/core.h>

#include "cli/commands/calibrate/formats.hpp"
#include "cli/formats/json_series.hpp"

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

std::string known_region_json(const KnownRegion& region) {
    return fmt::format(
        R"({{"length_ns":{},"truth_ns":{},"calls":{},"time_ns":{},"off_cpu_ns":{},"error":{},"verdict":{},"right":{}}})",
        region.aimed_at, number(region.truth), region.calls, number(region.time), number(region.off_cpu),
        number(region.error()), region.verdict ? json_string(std::string(name_of(*region.verdict))) : "null",
        region.is_right());
}

std::string score_keys(const Score& score) {
    return fmt::format(R"("regions":{},"good":{},"good_and_right":{},"share":{})", score.regions, score.good,
                       score.good_and_right, number(score.share()));
}

std::string known_series_json(const KnownSeries& series) {
    return fmt::format(R"({{"setting":{},{},"good_from_ns":{},"right_from_ns":{},"lengths":[{}]}})",
                       json_string(series.setting), score_keys(series.score()), number(series.good_from()),
                       number(series.right_from()), list_of(series.regions, "\n   ", known_region_json));
}

std::string load_json(const LoadFindings& load) {
    return fmt::format(R"({{"busy_processes":{},"mode":{},"reason":{},"settings":[{}]}})",
                       load.busy_processes, text_or_null(load.mode), text_or_null(load.obstacle),
                       list_of(load.series, "\n  ", known_series_json));
}

std::string verdicts_json(const std::vector<LoadFindings>& loads) {
    if (loads.empty()) return "null";
    const Score score = score_of(loads);
    const auto met = score.meets_target();
    return fmt::format(R"({{"tolerance":{},"target":{},"met":{},{},"loads":[{}]}})", kTimeTolerance,
                       kTargetShare, met ? fmt::format("{}", *met) : "null", score_keys(score),
                       list_of(loads, "\n ", load_json));
}

}  // namespace

void write_json(const Findings& findings, Output& out) {
    out << fmt::format(R"({{"format":1,"version":"{}","host":{{"cpu":{},"kernel":{}}},"quick":{},)",
                       PERFREGION_VERSION, text_or_null(findings.cpu), text_or_null(findings.kernel),
                       findings.quick)
        << fmt::format(R"("result":"{}","passed":{},"failed":{},"not_run":{},"modes":[{}],)",
                       key_of(findings.outcome()), findings.checks_that(Outcome::pass),
                       findings.checks_that(Outcome::fail), findings.checks_that(Outcome::not_run),
                       list_of(findings.modes, "\n ", mode_json))
        << fmt::format("\n\"verdicts\":{}}}\n", verdicts_json(findings.verdicts));
}

}  // namespace perfregion::calibrate
