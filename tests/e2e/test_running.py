"""`running` is true for as long as the launched program runs, whichever of its processes made the calls."""

import os
import signal

import pytest
from harness import PERFREGION, build, finish, start, wait_until
from machines import RECORDING
from reports import Report


def waiting(before, *options):
    """Starts a shell that runs `before` and then reads a line."""
    script = f"{before} > /dev/null; echo $$; read line"
    launcher = start(PERFREGION, "run", "-e", "time", "-o", RECORDING, *options, "sh", "-c", script)
    return launcher, int(launcher.stdout.readline())


def test_a_parent_whose_finished_children_made_the_calls():
    launcher, _ = waiting(build("one_region.c"))
    report = Report(RECORDING)
    assert report["running"]
    assert [process["running"] for process in report["processes"]] == [False]
    assert "still running" not in finish(launcher, "\n").stderr
    assert not Report(RECORDING)["running"]


def test_before_the_first_marker():
    launcher, _ = waiting("true")
    report = Report(RECORDING)
    assert (report["running"], report.warnings()) == (True, ["no marker has been reached yet"])
    finish(launcher, "\n")


@pytest.mark.parametrize("victim", ["launcher", "program"])
def test_not_after_a_kill(victim):
    launcher, shell = waiting(build("one_region.c"))
    os.kill(launcher.pid if victim == "launcher" else shell, signal.SIGKILL)
    finish(launcher)
    wait_until(lambda: not Report(RECORDING)["running"])


def test_through_all_repeats():
    launcher, _ = waiting(build("one_region.c"), "--repeat", 2)
    launcher.stdin.write("\n")
    launcher.stdin.flush()
    launcher.stdout.readline()
    report = Report(RECORDING)
    assert (report["running"], report.warnings("stopped")) == (True, [])
    finish(launcher, "\n")
    assert not Report(RECORDING)["running"]
