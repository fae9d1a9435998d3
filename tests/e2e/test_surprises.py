"""Programs that take something from under the library: the stack, the descriptors, the counters."""

from pathlib import Path

import pytest
from harness import build
from machines import at_full_speed, host, on


@at_full_speed
def test_a_handler_that_jumps_out_of_markers(machine):
    report = machine.profile(build("timeouts.c")).report
    assert sum(region["calls"] for region in report.named("later")) == 100
    if machine.mode != "ioctl":
        machine.check(report.region("later"), 100, calls=100)


@pytest.mark.parametrize("arguments", [(), ("for ever",)], ids=str)
def test_no_descriptor_is_free_at_the_first_marker(arguments):
    result = host().profile(build("no_descriptor_left.c"), *arguments, inside=["prlimit", "--nofile=256"])
    assert Path("data").read_text() == "data"
    if not arguments:
        host().check(result.report.region("later"), 10, calls=10)
    (warning,) = result.report.warnings("not-recorded")
    assert warning.startswith("11 calls were" if arguments else "1 call was")
    assert "descriptor" in warning


@on([host("auto"), host("read")])
def test_counters_that_the_program_switched_off_are_not_zero(machine):
    report = machine.profile(build("switches_counters_off.c"), events="task-clock,page-faults").report
    assert report.count("partly", "page-faults")["value"] == 3
    assert report.region("partly")["off_cpu"] is None
    assert report.count("off", "page-faults")["status"] == "not-counted"
    for name in ("before", "after"):
        machine.check(report.region(name), 5)


def test_paths_under_begins_whose_frames_are_gone():
    report = host().profile(build("begun_in_helpers.c")).report
    assert {("phase", "in phase"), ("transaction", "execute"), ("later",)} <= report.paths
    assert report.count("transaction", "page-faults")["value"] == 3
    assert report.count("transaction", "page-faults")["self"] is None
