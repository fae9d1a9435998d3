"""What a report says of all that disturbs it. tests/unit/disturbances_test.cpp has the arithmetic."""

import csv
import os
from pathlib import Path

import pytest
from harness import build
from machines import MODELS, host, model, on


@on(MODELS)
def test_dead_counter_is_never_shown_as_0(machine):
    result = machine.having("--dead", "cycles").profile(
        build("many_calls.c"), 3, events="instructions,cycles,major-faults", env={"PERFREGION_SERIES": 1}
    )
    report = result.report
    machine.check(report.region("loop"), 6, calls=3)
    assert report.count("loop", "cycles")["status"] == "not-counted"
    assert "hypervisor" in report.count("loop", "cycles")["reason"]
    assert report.event("cycles")["overhead"] is None
    assert report.region("loop")["metrics"].get("ipc") is None
    assert [call["counts"]["cycles"] for call in report.region("loop")["series"]] == [None] * 3
    rows = csv.DictReader(report.text("--format", "csv").splitlines())
    assert [row["value"] for row in rows if row["event"] == "cycles"] == [""]
    (warning,) = report.warnings("dead-counter")
    assert warning.startswith("cycles not counted")
    assert report.count("loop", "major-faults")["status"] == "measured"


@pytest.mark.parametrize("flags", [(), ("-static",)], ids=["regions", "whole process"])
def test_misses_that_never_come_are_dead_and_so_is_an_unknown_code(flags):
    machine = model("read", "--dead", "branch-misses")
    program = build("long_loops.c", *flags)
    report = machine.profile(program, 600_000, events="instructions,branch-misses,r1234").report
    counts = report["regions"][0]["counts"]
    assert counts["branch-misses"]["status"] == "not-counted"
    assert (counts["r1234"]["status"], counts["r1234"]["value"]) == ("not-counted", None)
    (dead,) = report.warnings("dead-counter")
    assert dead.startswith("branch-misses, r1234 not counted")


def test_true_zero_is_measured():
    report = model().profile(build("many_calls.c"), 3, events="instructions,L1-dcache-stores,r1234").report
    for event in ("L1-dcache-stores", "r1234"):
        assert (report.count("loop", event)["status"], report.count("loop", event)["min"]) == ("measured", 0)
    assert report.warnings("dead-counter") == []


def table_of(report):
    return " ".join(report.text().split())


@on([host("auto"), host("read"), host("ioctl")])
def test_sleep_is_off_the_cpu(machine):
    report = machine.profile(build("sleeps.c"), events="task-clock,page-faults").report
    region = report.region("sleeps")
    assert region["off_cpu"]["calls"] == 1
    # A sleep is never shorter than was asked for, but its first and last moments are on the CPU.
    assert 50_000_000 < region["off_cpu"]["ns"] <= region["counts"]["time"]["value"]
    assert region["counts"]["time"]["verdict"] == "good"
    assert "off CPU" in table_of(report)


def test_time_alone_cannot_see_the_cpu():
    report = host("auto").profile(build("many_calls.c"), 10, events="time").report
    assert report.region("loop")["off_cpu"] is None
    assert report["marker_cost"]["calls"] == 10


def test_markers_around_almost_nothing_slow_the_program():
    report = host("read").profile(build("many_calls.c"), 100_000).report
    assert report["marker_cost"]["calls"] == 100_000
    (warning,) = report.warnings("slowed")
    assert "--every" in warning
    assert '"loop"' in warning


def test_marker_cost_has_hooks_and_skipped_calls():
    settings = {"function": "process_batch", "every": 5}
    report = host("auto").profile(build("hooks/batches.c"), settings=settings).report
    assert report["marker_cost"]["calls"] == 20
    assert report["marker_cost"]["ns"] > 0


def test_parent_of_short_calls_is_not_good_in_cycles():
    settings = {"function": "process_batch"}
    report = model().profile(build("hooks/batches.c"), events="instructions,cycles", settings=settings).report
    assert report.count("marked", "instructions")["verdict"] == "good"
    assert report.count("marked", "cycles")["verdict"] != "good"
    assert "overlapping" in table_of(report)


def core_types(small_cpus):
    """The model's thread is on a big core until it moves, whichever CPUs these are."""
    every_cpu = f"0-{max(os.sched_getaffinity(0))}"
    for name, number, cpus in [("cpu_core", 4, every_cpu), ("cpu_atom", 10, small_cpus or every_cpu)]:
        pmu = Path("sysfs", name)
        pmu.mkdir(parents=True)
        (pmu / "type").write_text(f"{number}\n")
        (pmu / "cpus").write_text(f"{cpus}\n")
    return {"PERFREGION_SYSFS": Path("sysfs").resolve()}


@pytest.mark.parametrize("small_cpus", ["4095", None], ids=["pinned", "never moved"])
@pytest.mark.parametrize("flags", [(), ("-static",)], ids=["regions", "whole process"])
def test_multiplexed_counts_on_one_core_type_are_estimated(small_cpus, flags):
    machine = model("auto", "--counters", 2, "--hybrid", 10**9, "--rotate-every", 500)
    events = "instructions,branches,L1-dcache-stores,cycles"
    program = build("long_loops.c", *flags)
    report = machine.profile(program, 50_000, events=events, env=core_types(small_cpus)).report
    counts = report["regions"][0]["counts"]
    assert {counts[event]["status"] for event in events.split(",")} == {"estimated"}
    if not flags:
        assert counts["instructions"]["value"] == pytest.approx(100_000, rel=0.02)


def test_table_says_what_small_cores_do_not_count():
    machine = model("auto", "--hybrid", 5000)
    events = "instructions,L1-dcache-stores"
    report = machine.profile(build("long_loops.c"), 50_000, events=events, env=core_types(None)).report
    assert report.count("dense", "L1-dcache-stores")["status"] == "partial"
    assert "does not count L1-dcache-stores" in table_of(report)
