"""`perfregion calibrate`: true counts pass, false ones fail, and what did not run says so."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import pytest
from harness import BUILD, PERFREGION, build, countable, finish, run, start
from machines import host, model
from sysfs import describe_cpu

# The plain model has no codes of this machine's CPU, whichever that is.
NO_KNOWN_CPU = {"PERFREGION_CPU": "unknown"}


def calibrate(*options, prefix=(), status=0, env=None):
    result = run(*prefix, PERFREGION, "calibrate", *options, env=env)
    assert result.returncode == status, f"{result.stdout}\n{result.stderr}"
    return result.stdout


def findings(*options, **how):
    found = json.loads(calibrate("--format", "json", *options, **how))
    return found | {mode["mode"]: mode for mode in found["modes"]}


def on_model(*options):
    return model("rdpmc", *options).require().prefix


def medians(trial, event):
    return [check["got"] for check in trial["checks"] if check["event"] == event]


def test_page_faults_on_this_machine():
    host().require()
    Path("scratch").mkdir()
    # The user's settings would spoil it.
    settings = {"PERFREGION_EVERY": 7, "PERFREGION_OUTPUT": "mine", "PERFREGION_MODE": "none"}
    found = findings(env=settings | {"TMPDIR": "scratch"})
    assert [str(path) for path in Path().rglob("*")] == ["scratch"]
    assert (found["result"], found["failed"]) == ("pass", 0)
    for mode in ("read", "ioctl"):
        trial = found[mode]["trials"][-1]
        assert medians(trial, "page-faults") == [0, 1, 10, 100]
        assert trial["counts"]["page-faults"]["within_1_percent"] == 1
        for times in (trial["begin_ns"], trial["end_ns"], trial["counts"]["time"]["empty"]):
            ordered = [times[key] for key in ("min", "q1", "median", "q3", "max")]
            assert (times["calls"], ordered) == (1024, sorted(ordered))
        assert trial["begin_ns"]["median"] > trial["clock_ns"]["median"]


def test_verdicts_are_scored_from_their_regions():
    host().require()
    found = findings()
    assert [mode["mode"] for mode in found["modes"]] == ["rdpmc", "read", "ioctl", "mapped"]
    verdicts = found["verdicts"]
    assert [load["busy_processes"] for load in verdicts["loads"]] == [0, 4]
    good = []
    for load in verdicts["loads"]:
        assert [series["setting"] for series in load["settings"]] == [
            "alone",
            "nested",
            "parent",
            "after misses",
        ]
        alone, nested, parent, _ = (series["lengths"] for series in load["settings"])
        assert (alone[0]["length_ns"], alone[-1]["length_ns"]) == (10, 1_000_000)
        assert (alone[0]["calls"], alone[-1]["calls"]) == (21 * 200, 21)
        assert [region["truth_ns"] for region in parent] == pytest.approx(
            [2 * each["truth_ns"] for each in nested]
        )
        for series in load["settings"]:
            regions = series["lengths"]
            for region in regions:
                on_cpu = region["time_ns"] - (region["off_cpu_ns"] or 0)
                assert region["error"] == pytest.approx(on_cpu / region["truth_ns"] - 1, abs=1e-6)
                assert region["right"] == (abs(region["error"]) <= 0.05)
            longest_wrong = max((region["length_ns"] for region in regions if not region["right"]), default=0)
            longer = [region["length_ns"] for region in regions if region["length_ns"] > longest_wrong]
            assert series["right_from_ns"] == min(longer, default=None)
            good += [region["right"] for region in regions if region["verdict"] == "good"]
    assert (verdicts["regions"], verdicts["good"], verdicts["good_and_right"]) == (128, len(good), sum(good))
    assert verdicts["share"] == pytest.approx(sum(good) / len(good))
    assert verdicts["met"] == (verdicts["share"] >= 0.95)


def living_members(group):
    stats = run("cat", *Path("/proc").glob("[0-9]*/stat")).stdout.splitlines()
    fields = [line.rpartition(")")[2].split() for line in stats]
    return sum(len(rest) > 2 and rest[0] != "Z" and rest[2] == str(group) for rest in fields)


def test_the_busy_processes_die_with_calibrate():
    host().require()
    process = start(PERFREGION, "calibrate", env={"TMPDIR": Path.cwd()})
    # Only with the four are there so many.
    while living_members(process.pid) < 6:
        assert process.poll() is None
        time.sleep(0.01)
    os.kill(process.pid, signal.SIGKILL)
    # They hold its pipes, so this waits for them too.
    assert finish(process).returncode == -signal.SIGKILL


def test_no_pmu_is_not_a_pass():
    host().require()
    if "hardware" in countable():
        pytest.skip("needs a machine with no PMU")
    found = findings("--quick")
    assert found["verdicts"] is None
    assert not found["rdpmc"]["works"]
    assert "no PMU" in found["rdpmc"]["reason"]
    left_out = {check["event"]: check["result"] for check in found["read"]["left_out"]}
    assert left_out == dict.fromkeys(("instructions", "cycles", "branches"), "not-run")
    assert {(check["result"], check["got"]) for check in found["metrics"]} == {("not-run", None)}
    assert all("no PMU" in check["reason"] for check in found["metrics"])
    text = calibrate("--quick")
    assert "not run: the checks of backend_bound, retiring" in text
    assert "Mode rdpmc does not work here" in text
    assert "not run: the checks of instructions,cycles,branches" in text


def test_nothing_to_check():
    text = calibrate(prefix=[build("without_perf.c")], status=2)
    assert "Nothing could be checked" in text
    assert "4 busy, after misses" in text
    assert "the time off the CPU is not known" in text


def test_true_counts_on_the_model():
    found = findings("--quick", prefix=on_model(), env=NO_KNOWN_CPU)
    for mode in ("rdpmc", "read", "ioctl"):
        one, every = found[mode]["trials"][:2]
        assert every["events"] == ["instructions", "cycles", "branches", "L1-dcache-loads"]
        for trial in (one, every):
            assert medians(trial, "instructions") == pytest.approx([0, 101, 1001, 10001], abs=2)
            counts = trial["counts"]["instructions"]
            assert counts["subtracted"] > 0
            assert (counts["within_5_percent"], counts["within_1_percent"]) == (80, 400)
        assert medians(every, "branches") == [0, 50, 500, 5000]
        cycles = [check["result"] for check in every["checks"] if check["event"] == "cycles"]
        assert cycles == ["pass", "not-run"]
    assert {check["result"] for check in found["metrics"]} == {"not-run"}
    assert "no events for top-down on this CPU (unknown)" in found["metrics"][0]["reason"]


def metric_checks(cpu, *options, played=None, status=0):
    """By work and metric. With no rdpmc, the other checks are over sooner."""
    env = describe_cpu(cpu) | {"STEPPMU_CPU": played or cpu}
    found = findings("--quick", prefix=on_model("--no-rdpmc", *options), env=env, status=status)
    return {(check["work"], check["metric"]): check for check in found["metrics"]}


@pytest.mark.parametrize(
    "cpu",
    [
        "GenuineIntel-6-8f",
        pytest.param("AuthenticAMD-26-2", marks=pytest.mark.slow),
        pytest.param("Arm-65-d4f", marks=pytest.mark.slow),
    ],
)
def test_the_loops_give_their_known_answers(cpu):
    checks = metric_checks(cpu)
    assert {(check["result"], check["status"]) for check in checks.values()} == {("pass", "measured")}
    # By the model's rule, a round of 16 hops is 354 cycles, and half of the random branches are mispredicted.
    assert checks["chase of pointers", "backend_bound"]["got"] == pytest.approx(336 / 354, abs=0.01)
    assert checks["random branch", "bad_speculation"]["got"] == pytest.approx(20 / 48.5, abs=0.05)
    assert checks["independent additions", "retiring"]["got"] == pytest.approx(1, abs=0.01)
    assert checks["known arithmetic", "flops"]["got"] == 200 * 24
    vector_share = checks.get(("known arithmetic", "vector_share"), {}).get("got")
    assert vector_share == (pytest.approx(20 / 24) if "Intel" in cpu else None)


@pytest.mark.slow
def test_loops_whose_events_take_turns_are_too_short_to_fail():
    checks = metric_checks("Arm-65-d4f", "--counters", 2)
    assert {(check["result"], check["got"]) for check in checks.values()} == {("not-run", None)}
    assert "take turns" in checks["known arithmetic", "flops"]["reason"]


def test_codes_that_mean_something_else_fail():
    """Gracemont has neither Crestmont's code for retiring nor its FLOPs."""
    env = describe_cpu("GenuineIntel-6-af") | {"STEPPMU_CPU": "GenuineIntel-6-be"}
    text = " ".join(calibrate("--quick", prefix=on_model("--no-rdpmc"), env=env, status=1).split())
    assert "FAILED: retiring, independent additions: its events were counted, and gave no value" in text
    assert "FAILED: flops, known arithmetic: expected 4,704 to 4,896, got 0" in text


@pytest.mark.slow
def test_a_formula_of_another_core_fails():
    """Skylake's formulas need an event that the model's Ice Lake lacks, and a slot fewer."""
    checks = metric_checks("GenuineIntel-6-55", played="GenuineIntel-6-6a", status=1)
    assert checks["random branch", "bad_speculation"]["result"] == "fail"
    assert checks["independent additions", "backend_bound"]["result"] == "fail"


def test_a_pmu_that_miscounts_fails_loudly():
    prefix = on_model("--miscount-every", "100", "--counters", "1", "--no-rdpmc")
    text = " ".join(calibrate("--quick", prefix=prefix, status=1).split())
    assert "Mode rdpmc does not work here" in text
    assert "switched off" in text
    for mode in ("read", "ioctl"):
        assert f"FAILED: mode {mode}, instructions, loop of 5000: expected 10,001 within 5, got 10,1" in text
    assert "perfregion calibrate --format json" in text


@pytest.mark.slow
def test_each_event_can_fail_and_is_then_not_trusted():
    found = findings("--quick", prefix=on_model("--miscount-every", "3"), status=1)
    trial = found["rdpmc"]["trials"][-1]
    failed = {check["event"] for check in trial["checks"] if check["result"] == "fail"}
    assert failed == {"instructions", "cycles", "branches"}
    assert all(trial["counts"][event]["within_5_percent"] is None for event in failed)


def test_a_probe_that_dies_is_a_failure():
    host().require()
    for folder, name in (("bin", "perfregion"), ("lib", "libperfregion.so")):
        Path(folder).mkdir()
        shutil.copy(BUILD / folder / name, folder)
    missing = run("bin/perfregion", "calibrate")
    assert (missing.returncode, "perfregion-probe" in missing.stderr) == (2, True)
    Path("lib/perfregion-probe").write_text("#!/bin/sh\nkill -KILL $$\n")
    Path("lib/perfregion-probe").chmod(0o755)
    dead = run("bin/perfregion", "calibrate", "--quick")
    assert (dead.returncode, "the probe died of signal 9" in " ".join(dead.stdout.split())) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"), [(["--format", "jsno"], "did you mean 'json'"), (["now"], "takes no arguments")]
)
def test_bad_arguments(arguments, message):
    result = run(PERFREGION, "calibrate", *arguments)
    assert (result.returncode, message in result.stderr) == (2, True)
