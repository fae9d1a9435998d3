"""Metrics, the choice of regions, and the table on a terminal."""

import contextlib
import csv
import fcntl
import json
import os
import pty
import re
import struct
import termios
from pathlib import Path

import pytest
from harness import PERFREGION, build, finish, run, start, succeed
from machines import RECORDING, host

HOST = host()


@pytest.fixture
def report():
    return HOST.profile(build("ranked.c"), settings={"metric": ["half=faults/2/calls", "none=1/0"]}).report


def on_terminal(*command, columns, env=None):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    env = {"TERM": "xterm", "NO_COLOR": ""} | (env or {})
    process = start(*command, stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    text = b""
    with contextlib.suppress(OSError):
        while piece := os.read(ours, 4096):
            text += piece
    os.close(ours)
    assert finish(process).returncode == 0
    return text.decode()


def test_metrics_of_run_stay_in_the_recording_and_report_adds_more(report):
    metrics = report.region("scan")["metrics"]
    assert (metrics["half"], metrics["none"]) == (0.5, None)
    text = report.text("--format", "csv", "--metric", "half=calls", "--metric", "lacking=cycles")
    row = next(row for row in csv.DictReader(text.splitlines()) if row["name"] == "scan")
    assert (row["half"], row["none"], row["lacking"]) == ("3", "", "")
    assert "did not count cycles" in report.text("--metric", "lacking=cycles")


@pytest.mark.parametrize(
    ("metric", "message"),
    [("a=1+", "at the end"), ("a=cycels", "did you mean 'cycles'"), ("a=time-calls", "spaces around")],
)
def test_a_bad_metric_is_refused_before_the_program_starts(metric, message):
    result = run(*HOST.command("touch", "started", settings={"metric": metric}))
    assert (result.returncode, Path("started").exists(), RECORDING.exists()) == (125, False, False)
    assert message in result.stderr


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ("--sort name", "build middle query probe scan"),
        ("--sort faults", "query probe scan middle build"),
        ("--sort calls --top 1", "scan"),
        ("--sort half --filter *e --top 2", "probe middle"),
        ("--filter ca", "scan"),
        ("--filter nothing", ""),
    ],
)
def test_every_format_has_the_chosen_regions(report, options, names):
    regions = json.loads(report.text("--format", "json", *options.split()))["regions"]
    assert [region["name"] for region in regions] == names.split()
    rows = csv.DictReader(report.text("--format", "csv", *options.split()).splitlines())
    assert [row["name"] for row in rows if row["event"] == "time"] == names.split()
    first_block = "".join(report.text(*options.split()).split("\n\n")[1:2])
    assert re.findall(r"^ *([a-z]+) +\d", first_block, re.MULTILINE) == names.split()


def test_an_ancestor_stays_for_context(report):
    assert "\nquery\n  scan " in report.text("--filter", "scan")


def test_an_unknown_sort_key_lists_the_known(report):
    result = run(PERFREGION, "report", report.recording, "--sort", "ipc")
    assert result.returncode == 2
    assert "page-faults_per_op" in result.stderr


def test_only_a_terminal_gets_colour_and_its_own_width(report):
    command = (PERFREGION, "report", report.recording)
    assert "\x1b" not in report.text()
    coloured = on_terminal(*command, columns=50)
    plain = on_terminal(*command, columns=50, env={"NO_COLOR": "1"})
    assert coloured != plain == re.sub("\x1b\\[\\d+m", "", coloured)
    assert max(map(len, plain.splitlines())) <= 50
    assert on_terminal(*command, columns=200).count("(program)  ") == 1


def test_progress_shows_on_a_terminal():
    assert "run 2 of 2" in on_terminal(*HOST.command("true", settings={"repeat": 2}), columns=80)


def test_a_series_shows_its_median_its_course_and_a_cold_call():
    command = HOST.command(build("reads_units.c"))
    command.insert(command.index("run") + 1, "--series")
    command.insert(command.index("run") + 1, "--sort=page-faults")
    command.insert(command.index("run") + 1, "--all")  # time off the CPU would push the course out
    table = succeed(*command, stdin="200 2 2 2 2 2 2 2").stderr
    assert re.search(r" 2 +\d+ +█▅{7}[ \n]", table)
    assert "page-faults 200, then usually 2" in " ".join(table.split())


def test_a_missing_pmu_is_noted_at_most_once():
    result = succeed(PERFREGION, "run", "sh", "-c", f"{build('one_region.c')}; {build('one_region.c')}")
    assert " ".join(result.stderr.split()).count("no hardware counters") <= 1
