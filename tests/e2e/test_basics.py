"""Names, time, memory, the output formats, and running without a launcher or without counters."""

import csv
import io
from pathlib import Path

import pytest
from harness import LIBRARY, build, countable, run, succeed
from machines import RECORDING, at_full_speed, host, model, on_every_machine, with_report
from reports import UNCOUNTED, Report

NAMES = [
    'a "quote"',
    "a,comma",
    "a\nnewline",
    "größe 大きさ",
    "a/b",
    "a",
    "A",
    "a ",
    "\x1b[2J",
    "x" * 999 + "1",
    "x" * 999 + "2",
]


@on_every_machine
def test_names_from_one_buffer_stay_distinct(machine):
    report = machine.profile(build("names.c"), *NAMES).report
    for units, name in enumerate(NAMES, start=1):
        machine.check(report.region(name), units)


def test_names_stay_text_in_every_format():
    report = host().profile(build("names.c"), *NAMES, "not UTF-8: \udcff").report
    assert len(report["regions"]) == len(NAMES) + 2
    rows = list(csv.reader(io.StringIO(report.text("--format", "csv"))))
    assert len({len(row) for row in rows}) == 1
    names = {row[rows[0].index("name")] for row in rows[1:]}
    assert len(names) == len(NAMES) + 2
    assert set(NAMES) - names == {"\x1b[2J"}  # a terminal would obey it
    table = report.text()
    assert "\x1b" not in table
    assert max(map(len, table.splitlines())) <= 100


def test_table_is_an_indented_tree_within_100_columns():
    result = model().profile(build("known_loops.c"), events="instructions,cycles,branches,L1-dcache-loads")
    lines = result.report.text().splitlines()
    assert max(map(len, lines)) <= 100
    parent, child = (
        next(line.index(name) for line in lines if name in line) for name in ("parent", "first child")
    )
    assert child > parent
    assert "first child" in result.stderr
    assert result.stdout == ""


@on_every_machine
def test_null_name_is_a_warning(machine):
    report = machine.profile(build("null_name.c")).report
    assert any("NULL" in warning for warning in report.warnings())
    assert report.paths == {("after",)}
    machine.check(report.region("after"), 5)


def test_wall_time_lies_between_the_sleep_and_the_programs_own_clock():
    result = host().profile(build("sleeps.c"))
    around = int(result.stdout.split()[0])
    assert 0.99 * 100e6 <= result.report.count("sleeps", "time")["value"] <= 1.01 * around


@at_full_speed
def test_memory_does_not_grow_with_calls(machine):
    def sizes(calls):
        result = machine.profile(build("many_calls.c"), calls)
        assert result.report.region("loop")["calls"] == calls
        return int(result.stdout), sum(file.stat().st_size for file in RECORDING.glob("*.process"))

    (few_kib, few_bytes), (many_kib, many_bytes) = sizes(100), sizes(100_000)
    assert many_bytes == few_bytes > 0
    assert many_kib < few_kib + 400  # less than 4 bytes a call


@on_every_machine
def test_bare_preload_records_in_silence(machine):
    result = with_report(run(*machine.preloaded(build("fork.c"))))
    assert result.stderr == ""
    assert result.report["mode"] == machine.mode
    machine.check(result.report.region("both"), 6, calls=2)


def test_bare_runs_never_mix():
    for name in ("first", "second"):
        succeed(*host().preloaded(build("one_region.c"), name))
    assert Report(RECORDING).paths == {("second",)}
    assert Report(f"{RECORDING}.old").paths == {("first",)}


@pytest.mark.parametrize(
    ("variable", "value"), [("EVENTS", "instructionz"), ("MODE", "quickly"), ("OUTPUT", "/dev/null/nowhere")]
)
def test_bad_setting_under_a_bare_preload_is_one_line(variable, value):
    result = succeed(build("fork.c"), env={"LD_PRELOAD": LIBRARY, f"PERFREGION_{variable}": value})
    assert len(result.stdout.split()) == 2
    (line,) = result.stderr.splitlines()
    assert value in line


def test_a_run_without_markers_says_what_to_try():
    result = host().profile("true")
    assert result.report["regions"] == []
    assert "region_begin" in result.stderr


def test_library_exports_only_its_entry_points_and_needs_only_libc():
    symbols = succeed("nm", "-D", "--defined-only", "--format=just-symbols", LIBRARY).stdout.split()
    assert "perfregion_abi_v1" in symbols
    assert not [symbol for symbol in symbols if symbol.startswith(("_Z", "pfm"))]
    needed = [line for line in succeed("readelf", "-d", LIBRARY).stdout.splitlines() if "NEEDED" in line]
    glibc = ("[libc.so", "[libdl.so", "[libpthread.so", "[ld-linux")
    assert all(any(name in line for name in glibc) for line in needed), needed


def test_library_has_no_dynamic_initialiser():
    """A marker or a hook may start it before its constructors run."""
    symbols = succeed("nm", LIBRARY).stdout
    assert "perfregion_hook_entry" in symbols
    assert "_GLOBAL__sub" not in symbols


def test_without_a_pmu_software_events_stand_in():
    if "hardware" in countable():
        pytest.skip("needs a machine without a PMU")
    machine = host("auto")
    result = machine.profile(build("one_region.c"), events="")
    machine.check(result.report.region("work"), 10)
    assert result.report.count("work", "task-clock")["value"] > 0
    assert "PMU" in result.stderr

    report = machine.profile(build("one_region.c"), events="instructions,page-faults").report
    assert report.count("work", "instructions")["status"] == "unsupported"
    assert report.event("instructions")["reason"]
    machine.check(report.region("work"), 10)


@pytest.mark.parametrize("events", ["", "instructions,page-faults"])
def test_without_perf_event_open_times_and_calls_remain(events):
    result = host("auto").profile(build("pthreads.c"), events=events, inside=[build("without_perf.c")])
    worker = result.report.region("worker")
    assert worker["calls"] == 4
    assert worker["counts"].pop("time")["value"] > 0
    assert {count["status"] for count in worker["counts"].values()} <= set(UNCOUNTED)
    assert "denied" in {event["status"] for event in result.report["events"]}
    assert "seccomp" in result.stderr


def test_recording_can_be_moved():
    host().profile(build("one_region.c"))
    host().check(Report(RECORDING.rename(Path("elsewhere"))).region("work"), 10)


@on_every_machine
def test_the_programs_total_covers_its_threads_or_is_left_out(machine):
    program = machine.profile(build("pthreads.c")).report["program"]
    if machine.mode == "ioctl":
        assert program is None
    else:
        assert (program["threads"], program["threads_from_start"]) == (5, 1)
        assert program["counts"][machine.event]["value"] >= 105 * machine.unit
