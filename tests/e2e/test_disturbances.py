"""What a report says of all that disturbs its figures. tests/unit/disturbances_test.cpp has the arithmetic."""

import csv

import pytest
from harness import build
from machines import MODELS, model, on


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
def test_misses_that_never_come_are_dead_and_an_unknown_code_is_doubted(flags):
    machine = model("read", "--dead", "branch-misses")
    program = build("long_loops.c", *flags)
    report = machine.profile(program, 600_000, events="instructions,branch-misses,r1234").report
    counts = report["regions"][0]["counts"]
    assert counts["branch-misses"]["status"] == "not-counted"
    assert (counts["r1234"]["status"], counts["r1234"]["value"]) == ("measured", 0)
    dead, doubted = report.warnings("dead-counter")
    assert dead.startswith("branch-misses not counted")
    assert doubted.startswith("r1234 stayed")


def test_true_zero_is_measured():
    report = model().profile(build("many_calls.c"), 3, events="instructions,L1-dcache-stores,r1234").report
    for event in ("L1-dcache-stores", "r1234"):
        assert (report.count("loop", event)["status"], report.count("loop", event)["min"]) == ("measured", 0)
    assert report.warnings("dead-counter") == []
