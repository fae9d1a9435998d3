"""Where the library is not loaded, the launcher counts the whole process."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import BUILD, PROGRAMS, build, need, succeed
from machines import RECORDING, host, model


@dataclass
class Count:
    status: str
    coverage: float
    value: int | None


def lines(key):
    entries = (line.partition("=") for line in (RECORDING / "manifest").read_text().splitlines())
    return [value.split("\t") for found, _, value in entries if found == key]


def whole():
    return {
        name: Count(status, float(coverage), int(value) if value else None)
        for name, status, coverage, value in lines("whole")
    }


def extra_faults(program, cause):
    """What 2,000 more units add: the rest is the program's start."""
    faults = []
    for units in (1, 2001):
        result = host().profile(program, units, status=3)
        (warning,) = result.report.warnings("whole-process")
        assert cause in warning
        assert whole()["page-faults"].status == "measured"
        faults.append(whole()["page-faults"].value)
    assert f"{faults[1]:,}" in result.stderr or f"{faults[1] / 1000:.2f}" in result.stderr
    return faults[1] - faults[0]


@pytest.mark.parametrize("flag", ["-static", "-static-pie"])
def test_static_program_with_a_thread_and_a_child(flag):
    assert extra_faults(build("faults_everywhere.c", flag), "statically") == pytest.approx(6000, abs=15)


@pytest.mark.parametrize("linking", ["internal", "external"])
def test_go_program(linking):
    need(shutil.which("go"), "go")
    variables = {"GOCACHE": BUILD / "tests/go-cache", "CGO_ENABLED": int(linking == "external")}
    succeed("go", "build", f"-ldflags=-linkmode={linking}", PROGRAMS / "faults.go", env=variables)
    assert extra_faults(Path("faults").resolve(), "Go program") == pytest.approx(2000, abs=100)


def test_patterns_get_a_clear_word():
    program = build("faults_everywhere.c", "-static")
    report = host().profile(program, 1, status=3, settings={"function": "main", "interval": "1s"}).report
    (warning,) = report.warnings("no-match")
    assert "'main' was not hooked" in warning


@pytest.mark.parametrize("flags", [("-static",), ()], ids=["static", "dynamic"])
def test_intervals_add_up(flags):
    program = build("faults_everywhere.c", *flags)
    report = host().profile(program, 500, status=3, settings={"interval": "5ms"}).report
    ends, times, faults = (
        [int(field) for field in column] for column in zip(*lines("interval"), strict=True)
    )
    assert list(whole()) == ["time", "page-faults"]
    assert 2 < len(ends) <= ends[-1] // 5_000_000 + 1
    assert ends == sorted(set(ends))
    assert sum(times) == ends[-1] == whole()["time"].value
    assert 1500 < sum(faults) == whole()["page-faults"].value < 1700
    assert len(report.warnings("whole-process")) == 1


def test_with_an_interval_markers_do_nothing():
    assert host().profile(build("one_region.c"), settings={"interval": "1s"}).report.named("work") == []


@pytest.mark.slow
def test_intervals_merge_past_the_limit():
    report = host().profile("sleep", 4, settings={"interval": "100us"}).report
    assert 5000 <= len(lines("interval")) <= 10_000
    assert sum(int(line[2]) for line in lines("interval")) == whole()["page-faults"].value
    assert len(report.warnings("intervals-merged")) == 1


def test_counting_begins_at_exec_and_what_is_not_counted_has_no_value():
    program = build("long_loops.c", "-static")
    instructions = []
    for size in (100_000, 200_000):
        model().profile(program, size, events="instructions,stalled-cycles-backend")
        instructions.append(whole()["instructions"].value)
    assert instructions[1] - instructions[0] == pytest.approx(400_000, abs=8)
    assert 400_000 < instructions[0] < 450_000
    assert whole()["stalled-cycles-backend"] == Count("unsupported", 0, None)


def test_multiplexed_counts_are_scaled():
    events = "instructions," + ",".join(f"r{code:02x}" for code in range(1, 10))
    model("auto").profile(build("long_loops.c", "-static"), 1_000_000, events=events)
    count = whole()["instructions"]
    assert (count.status, count.value) == ("estimated", pytest.approx(4_000_000, rel=0.02))
    assert 0.2 < count.coverage < 0.8
