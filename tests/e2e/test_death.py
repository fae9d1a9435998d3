"""Every finished call is in the report, however and whenever the program ends."""

import os
import signal

import pytest
from harness import build, finish, start
from machines import MODELS, RECORDING, at_full_speed, host, on_every_machine
from reports import Report


def check_ended_by(report, number):
    assert report["exit"]["code"] is None
    assert report["exit"]["signal"] in (number, number.name)
    assert number.name in report.text()


@on_every_machine
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSEGV, signal.SIGABRT, 0], ids=str)
def test_finished_calls_survive(machine, number):
    killed = 128 + number if machine in MODELS else -number
    report = machine.profile(build("dies.c"), int(number), status=killed if number else 3).report
    machine.check(report.region("finished"), 6, calls=3)
    assert (report.region("open")["calls"], report.region("open")["unfinished"]) == (0, 1)
    assert "unfinished" in report.text()
    if number:
        check_ended_by(report, number)
    else:
        assert report["exit"] == {"code": 3, "signal": None}


@pytest.fixture
def endless():
    """Starts a command that runs endless.c, and returns it with that program's id."""
    started, programs = [], []

    def launch(command):
        started.append(start(*command))
        programs.append(int(started[-1].stdout.readline()))
        return started[-1], programs[-1]

    yield launch
    for process, program in zip(started, programs, strict=False):
        if process.poll() is None:
            os.kill(program, signal.SIGKILL)  # the launcher then tidies up
            finish(process)


def check_consistent(machine, report):
    work, empty = report.region("work"), report.region("empty")
    machine.check(work, work["calls"], calls=work["calls"])
    assert empty["ops"] == 3 * empty["calls"] > 0
    return work["calls"]


@at_full_speed
def test_ctrl_c(machine, endless):
    launcher, _ = endless(machine.command(build("endless.c")))
    os.killpg(launcher.pid, signal.SIGINT)  # as a terminal does
    result = finish(launcher)
    assert result.returncode == -signal.SIGINT
    assert "empty" in result.stderr
    check_consistent(machine, Report(RECORDING))
    check_ended_by(Report(RECORDING), signal.SIGINT)


@on_every_machine
def test_report_on_a_running_program(machine, endless):
    endless(machine.command(build("endless.c")))
    calls = [check_consistent(machine, Report(RECORDING)) for _ in range(8)]
    assert calls == sorted(calls)
    assert calls[0] < calls[-1]
    assert Report(RECORDING)["exit"] in (None, {"code": None, "signal": None})


@at_full_speed
@pytest.mark.parametrize("kills", [5, pytest.param(300, marks=pytest.mark.slow)])
def test_killed_in_the_middle_of_an_update(machine, endless, kills):
    for _ in range(kills):
        launcher, program = endless(machine.command(build("endless.c")))
        os.kill(program, signal.SIGKILL)
        finish(launcher)
        report = Report(RECORDING)
        check_consistent(machine, report)
        assert sum(region["unfinished"] for region in report["regions"]) <= 1


def test_killing_the_launcher_too_loses_nothing(endless):
    launcher, _ = endless(host().command(build("endless.c")))
    os.killpg(launcher.pid, signal.SIGKILL)
    finish(launcher)
    check_consistent(host(), Report(RECORDING))
