"""The warning about CPU time in threads that reached no marker."""

import os
import re
import signal

import pytest
from harness import BUILD, PERFREGION, build, finish, need, run, start, succeed
from jobs import RUN, as_rank
from machines import HOSTS, RECORDING, host, model, on, with_report
from reports import Report

TIME_ONLY = host("auto").counting("time")
THREE_QUARTERS = pytest.approx(75, abs=8)


def program(*, main=30, workers=3, worker=30, marked="m", ending="return"):
    return [build("other_threads.c"), main, workers, worker, marked, ending]


def share(report):
    """In percent, or None without the warning."""
    warnings = report.warnings("other-threads")
    assert len(warnings) <= 1
    return int(re.match(r"(\d+)% of the CPU time", warnings[0])[1]) if warnings else None


def simulate(*command):
    need((BUILD / "lib/perfregion").exists(), "valgrind, when the project is built")
    return with_report(run(PERFREGION, "run", "-m", "simulate", "-o", RECORDING, *command)).report


@on([*HOSTS, TIME_ONLY])
def test_the_share_and_the_remedy_are_given(machine):
    report = machine.profile(*program()).report
    assert share(report) == THREE_QUARTERS
    assert "--openmp" in report.warnings("other-threads")[0]


def test_on_the_model():
    # Stepping makes every instruction slow, the first thread's too.
    assert share(model().profile(*program(main=0, workers=1, worker=300)).report) > 10


@pytest.mark.parametrize("ending", ["linger", "_exit", "_Exit", "fork"])
def test_however_the_program_ends(ending):
    report = TIME_ONLY.profile(*program(ending=ending)).report
    assert share(report) == THREE_QUARTERS
    assert "last seen" not in report.warnings("other-threads")[0]


def test_with_a_bare_preload():
    succeed(*host("mapped").preloaded(*program()))
    assert share(Report(RECORDING)) == THREE_QUARTERS


def test_the_first_thread_may_be_the_one_without_a_marker():
    assert share(TIME_ONLY.profile(*program(main=90, worker=10, marked="w")).report) == THREE_QUARTERS


@on([host("mapped"), host("read"), TIME_ONLY])
def test_a_live_and_a_killed_program(machine):
    launcher = start(*machine.command(*program(ending="wait")))
    assert launcher.stdout.readline() == "waiting\n"
    assert share(Report(RECORDING)) == THREE_QUARTERS
    os.killpg(launcher.pid, signal.SIGKILL)
    finish(launcher)
    assert share(Report(RECORDING)) == THREE_QUARTERS


def test_ranks_share_one_warning():
    for rank, workers in enumerate([3, 0, 3]):
        succeed(*as_rank(rank, 3), *RUN, *program(workers=workers))
    report = Report(RECORDING)
    assert share(report) == THREE_QUARTERS
    assert "in 2 of 3 processes" in report.warnings("other-threads")[0]


def test_repeats_share_one_warning():
    command = f"{program()[0]} 20 $(wc -l < runs) 20 m return; echo >> runs"
    succeed("sh", "-c", "echo > runs")
    assert share(TIME_ONLY.profile("sh", "-c", command, settings={"repeat": 3}).report) is not None


QUIET = {
    "under a tenth": {"main": 200, "workers": 1, "worker": 10},
    "work before the first marker": {"marked": "mw"},
    "marked threads at exit": {"marked": "mw", "ending": "linger"},
    "marked threads at _exit": {"marked": "mw", "ending": "_exit"},
    "marked threads of a child": {"marked": "mw", "ending": "fork"},
    "many short marked threads": {"main": 0, "workers": 500, "worker": 0, "marked": "mw"},
    "a short run": {"main": 0, "workers": 2, "worker": 0},
    "a first thread that only waits": {"main": 0, "workers": 1, "worker": 1, "marked": "w"},
}


@on([host("mapped"), TIME_ONLY])
@pytest.mark.parametrize("case", QUIET)
def test_no_false_alarm(machine, case):
    assert share(machine.profile(*program(**QUIET[case])).report) is None


def test_planning_and_an_earlier_program_are_left_out():
    words = " ".join(map(str, program(main=0, workers=1, worker=1, marked="w")))
    command = f"i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done; exec {words}"
    assert share(TIME_ONLY.profile("sh", "-c", command, settings={"function": "xdr*@libc"}).report) is None


def test_under_simulation():
    assert share(simulate(*program(main=100, worker=100))) > 40


@pytest.mark.parametrize(
    "case", ["a short run", "a first thread that only waits", "work before the first marker"]
)
def test_the_simulators_own_work_is_no_alarm(case):
    assert share(simulate(*program(**QUIET[case]))) is None
