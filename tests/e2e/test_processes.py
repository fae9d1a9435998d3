"""Children, daemons and scripts, beyond the plain cases in scenarios.py."""

import os
import shutil
from pathlib import Path

import pytest
from harness import build, need, run
from machines import at_full_speed, host, on_every_machine


@on_every_machine
def test_fork_inside_a_region(machine):
    report = machine.profile(build("fork_in_region.c")).report
    machine.check(report.region("child"), 7)
    around = report.region("around")
    assert around["unfinished"] == 0
    # The fork itself costs something, but far less than either lot of 200 units.
    assert 400 * machine.unit <= around["counts"][machine.event]["value"] < 500 * machine.unit


def test_per_process_report_shows_names_and_ids():
    result = host().profile(build("fork.c"))
    table = result.report.text("--per-process")
    for word in [*result.stdout.split(), "fork"]:
        assert word in table


@on_every_machine
def test_a_daemon_that_outlives_the_launcher_is_recorded(machine):
    # The daemon keeps our pipes, so profile() returns once it has ended.
    report = machine.profile(build("daemon.c")).report
    for name, units in {"foreground": 3, "daemon": 7, "late": 5}.items():
        machine.check(report.region(name), units)


@at_full_speed
def test_shell_script_and_make(machine):
    need(shutil.which("make"), "make")
    program = build("one_region.c")
    Path("Makefile").write_text(f"all: one two\none two:\n\t'{program}' made\n")
    report = machine.profile("sh", "-c", '"$0" script && make -j2 && cd / && "$0" script', program).report
    machine.check(report.region("made"), 20, calls=2)
    machine.check(report.region("script"), 20, calls=2)


@on_every_machine
def test_process_ids_that_repeat_do_not_collide(machine):
    as_pid_1 = ["unshare", *(["--map-root-user"] if os.geteuid() else []), "--pid", "--fork"]
    if run(*as_pid_1, "true").returncode:
        pytest.skip("needs a pid namespace")
    report = machine.profile(
        "sh", "-c", '"$@" && "$@" && "$@"', "sh", *as_pid_1, build("one_region.c")
    ).report
    machine.check(report.region("work"), 30, calls=3)
    assert report.region("work")["threads"] == 3
