#include "cli/commands/calibrate/formats.hpp"
#include "cli/formats/json_writer.hpp"

namespace perfregion::calibrate {
namespace {

const char* key_of(Outcome outcome) {
    return outcome == Outcome::pass ? "pass" : outcome == Outcome::fail ? "fail" : "not-run";
}

Json quartiles_json(const std::optional<Quartiles>& of) {
    if (!of) return {};
    return {{"first", json_number(of->first)},   {"calls", of->calls},
            {"min", json_number(of->min)},       {"q1", json_number(of->q1)},
            {"median", json_number(of->median)}, {"q3", json_number(of->q3)},
            {"max", json_number(of->max)}};
}

Json check_json(const Check& check) {
    return {{"work", check.work},
            {"event", check.event},
            {"result", key_of(check.outcome)},
            {"expected", json_number(check.expected)},
            {"tolerance", json_number(check.tolerance)},
            {"got", json_number(check.got)},
            {"reason", text_or_null(check.reason)}};
}

Json metric_check_json(const MetricCheck& check) {
    return {{"work", check.work},
            {"metric", check.metric},
            {"result", key_of(check.outcome)},
            {"least", json_number(check.least)},
            {"most", json_number(check.most)},
            {"got", json_number(check.got)},
            {"status", check.got ? Json(name_of(check.status)) : Json()},
            {"reason", text_or_null(check.reason)}};
}

Json trial_json(const Trial& trial) {
    Json counts = Json::object();
    for (const EventFindings& event : trial.counts) {
        counts[event.name] = {{"raw", json_number(event.raw)},
                              {"subtracted", json_number(event.subtracted)},
                              {"empty", quartiles_json(event.empty)},
                              {"error", json_number(event.error)},
                              {"within_5_percent", json_number(event.trusted_from(5))},
                              {"within_1_percent", json_number(event.trusted_from(1))}};
    }
    return {{"events", json_texts(trial.events)},           {"start_up_ns", json_number(trial.start_up)},
            {"gigahertz", json_number(trial.gigahertz)},    {"warnings", json_texts(trial.warnings)},
            {"clock_ns", quartiles_json(trial.clock)},      {"begin_ns", quartiles_json(trial.begin)},
            {"end_ns", quartiles_json(trial.end)},          {"counts", counts},
            {"checks", json_list(trial.checks, check_json)}};
}

Json mode_json(const ModeFindings& mode) {
    return {{"mode", mode.name},
            {"works", mode.obstacle.empty()},
            {"reason", text_or_null(mode.obstacle)},
            {"left_out", json_list(mode.left_out, check_json)},
            {"trials", json_list(mode.trials, trial_json)}};
}

Json known_region_json(const KnownRegion& region) {
    return {{"length_ns", region.aimed_at},
            {"truth_ns", json_number(region.truth)},
            {"calls", region.calls},
            {"time_ns", json_number(region.time)},
            {"off_cpu_ns", json_number(region.off_cpu)},
            {"error", json_number(region.error())},
            {"verdict", region.verdict ? Json(name_of(*region.verdict)) : Json()},
            {"right", region.is_right()}};
}

Json with_score(Json entry, const Score& score) {
    entry.update({{"regions", score.regions},
                  {"good", score.good},
                  {"good_and_right", score.good_and_right},
                  {"share", json_number(score.share())}});
    return entry;
}

Json known_series_json(const KnownSeries& series) {
    Json entry = with_score({{"setting", series.setting}}, series.score());
    entry["good_from_ns"] = json_number(series.good_from());
    entry["right_from_ns"] = json_number(series.right_from());
    entry["lengths"] = json_list(series.regions, known_region_json);
    return entry;
}

Json load_json(const LoadFindings& load) {
    return {{"busy_processes", load.busy_processes},
            {"mode", text_or_null(load.mode)},
            {"reason", text_or_null(load.obstacle)},
            {"settings", json_list(load.series, known_series_json)}};
}

Json verdicts_json(const std::vector<LoadFindings>& loads) {
    if (loads.empty()) return {};
    const Score score = score_of(loads);
    Json entry = with_score(
        {{"tolerance", kTimeTolerance}, {"target", kTargetShare}, {"met", or_null(score.meets_target())}},
        score);
    entry["loads"] = json_list(loads, load_json);
    return entry;
}

}  // namespace

void write_json(const Findings& findings, Output& out) {
    JsonObject top(out);
    top.add("format", 1);
    top.add("version", PERFREGION_VERSION);
    top.add("host", {{"cpu", text_or_null(findings.cpu)}, {"kernel", text_or_null(findings.kernel)}});
    top.add("quick", findings.quick);
    top.add("result", key_of(findings.outcome()));
    top.add("passed", findings.checks_that(Outcome::pass));
    top.add("failed", findings.checks_that(Outcome::fail));
    top.add("not_run", findings.checks_that(Outcome::not_run));
    top.add_list("modes", findings.modes, mode_json);
    top.add_list("metrics", findings.metrics, metric_check_json);
    top.add("verdicts", verdicts_json(findings.verdicts));
    top.close();
}

}  // namespace perfregion::calibrate
