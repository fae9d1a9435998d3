"""--hot under --mode simulate, against loops of known length and against cachegrind."""

import os
import shutil
import signal
from collections import Counter
from pathlib import Path

import cachegrind
import pytest
from harness import BUILD, PERFREGION, PROGRAMS, build, finish, need, run, start, succeed, wait_until
from machines import RECORDING, with_report
from reports import Report

EVENTS = (
    "instructions,branches,L1-dcache-loads,L1-dcache-stores,branch-misses,L1-dcache-load-misses,"
    "L1-dcache-store-misses,L1-icache-load-misses,L2-references,L2-misses,LLC-loads,LLC-load-misses,"
    "cache-misses,dTLB-load-misses,dTLB-store-misses"
)
SIMULATE = (PERFREGION, "run", "--quiet", "-m", "simulate", "-o", RECORDING)
SOURCE = "hot_simulated.c"
UNATTRIBUTED = "[unattributed]"


@pytest.fixture(autouse=True)
def _simulator():
    need((BUILD / "lib/perfregion").exists(), "valgrind, when the project is built")


def program(*flags, compiler="gcc"):
    return build(SOURCE, "-g", "-Wno-unknown-attributes", *flags, compiler=compiler)


def hot(*words, events=EVENTS, status=0):
    return with_report(run(*SIMULATE, "--hot", "-e", events, *words), status).report


def loop(rounds):
    return 2 * rounds + 1


def by_line(owner, event="instructions"):
    counts = Counter()
    for entry in owner["hot"][event]["lines"]:
        if entry["file"].endswith(SOURCE):
            counts[entry["line"]] += entry["count"]
    return counts


def on_line(owner, name, event="instructions"):
    lines = (PROGRAMS / SOURCE).read_text().splitlines()
    (number,) = (i for i, text in enumerate(lines, 1) if f"/* {name} */" in text)
    return by_line(owner, event)[number]


def by_function(owner, event="instructions"):
    counts = Counter()
    for entry in (owner.get("hot") or {}).get(event, {}).get("functions", []):
        counts[entry["function"]] += entry["count"]
    return counts


def check_sums(report, unattributed_in=()):
    """Every region that has a self adds up to it, and but for those named with nothing left over."""
    checked = 0
    for region in report["regions"]:
        for event, count in region["counts"].items():
            if count["status"] != "simulated" or count["self"] is None:
                continue
            functions = by_function(region, event)
            assert functions.total() == count["self"], (region["path"], event)
            assert region["name"] in unattributed_in or UNATTRIBUTED not in functions, (region["path"], event)
            checked += 1
    assert checked != 0


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_each_region_has_its_own_lines(compiler):
    report = hot(program(compiler=compiler), "nested")
    check_sums(report)
    outer, inner, walk = (report.region(name) for name in ("outer", "inner", "walk"))
    assert (on_line(outer, "outer"), on_line(inner, "outer")) == (5 * loop(1000), 0)
    assert on_line(outer, "outer", "branches") == 5 * 1000
    assert (on_line(outer, "shared"), on_line(inner, "shared")) == (5 * loop(100), 15 * loop(100))
    for event in ("L1-dcache-loads", "L1-dcache-load-misses", "LLC-load-misses"):
        assert on_line(walk, "walk", event) == 4096
    assert outer["hot"]["instructions"]["exact"]
    assert by_line(outer).total() == outer["counts"]["instructions"]["self"]
    assert (on_line(report, "shared"), on_line(report, "main")) == (20 * loop(100), loop(600))


def test_markers_that_are_not_optimized():
    report = hot(program("-O0"), "nested")
    check_sums(report, unattributed_in=("outer", "inner", "walk"))
    assert on_line(report.region("outer"), "outer") == 5 * loop(1000)


def test_the_regions_counts_are_as_without():
    def counts(report):
        keys = ("value", "self", "min", "max")  # a raw count has the markers' own work, which varies
        regions = report["regions"]
        return [[count[key] for key in keys] for region in regions for count in region["counts"].values()]

    words = ("-f", "shared", program(), "nested")
    plain = with_report(run(*SIMULATE, "-e", EVENTS, *words)).report
    assert not list(RECORDING.glob("*.hot"))
    assert counts(hot(*words)) == counts(plain)


def test_recursion_and_crossing():
    report = hot(program(), "irregular")
    check_sums(report, unattributed_in=("asking",))
    assert on_line(report.region("recursive"), "recursive") == 4 * loop(50)
    (crossing,) = (region for region in report.named("crossing") if region["calls"] != 0)
    assert on_line(crossing, "crossing") == 3 * loop(70)


def test_hooks_and_laps_leave_each_line_as_it_was():
    plain = hot(program(), "functions")
    report = hot("-f", "calling", "-f", "branching", "--lap", "tick", program(), "functions")
    check_sums(report)
    for event in ("instructions", "branches", "L1-dcache-loads", "L1-dcache-stores"):
        assert by_line(report, event) == by_line(plain, event), event
    assert set(by_function(report.region("branching"))) == {"branching"}
    assert on_line(report.region("lap:tick"), "lap") == 3 * loop(200)
    for name in ("calling", "branching"):
        assert by_function(report.region(name)) == {name: by_function(plain)[name]}


def test_skipped_calls_are_only_in_the_whole_program():
    report = hot("--skip", "2", "-f", "shared", program(), "nested")
    check_sums(report)
    assert on_line(report.region("outer"), "outer") == 3 * loop(1000)
    assert on_line(report, "outer") == 5 * loop(1000)


def test_threads_with_and_without_markers():
    report = hot(program(), "threads")
    check_sums(report)
    assert on_line(report.region("thread"), "thread") == 2 * loop(60000)
    assert on_line(report, "thread") == 3 * loop(60000)


def test_signal_handlers_that_interrupt_markers():
    report = hot(build("signal_handler.c"), 50, "timer", events="instructions,branches")
    check_sums(report, unattributed_in=[region["name"] for region in report["regions"]])


def test_fork_and_exec():
    report = hot(program(), "processes")
    check_sums(report, unattributed_in=("forking",))
    assert on_line(report.region("once"), "once") == on_line(report, "once") == 4 * loop(300)
    assert (on_line(report, "child"), on_line(report.region("forking"), "child")) == (loop(400), 0)


def test_libraries_that_were_unloaded():
    first, second = (
        Path(shutil.copy(program("-shared", "-fPIC"), name)).resolve() for name in ("a.so", "b.so")
    )
    report = hot(program(), "libraries", first, second, first)
    check_sums(report)
    functions = report.region("loaded")["hot"]["instructions"]["functions"]
    modules = {entry["module"]: entry["count"] for entry in functions if entry["function"] == "shared"}
    assert modules == {str(first): 2 * (loop(100) + 1), str(second): loop(100) + 1}


@pytest.mark.parametrize("flags", [(), ("-static", "-DSTATIC")], ids=["dynamic", "static"])
def test_a_program_without_markers(flags):
    report = hot(program("-DPERFREGION_DISABLE", *flags), "threads", events="instructions")
    assert report["regions"] == []
    assert (on_line(report, "thread"), on_line(report, "main")) == (3 * loop(60000), loop(600))


def check_unfinished(report):
    check_sums(report)
    assert (on_line(report.region("once"), "once"), on_line(report.region("once"), "unfinished")) == (
        loop(300),
        0,
    )
    assert on_line(report, "unfinished") == loop(500)


def test_a_fatal_signal():
    check_unfinished(hot(program(), "crash", status=-signal.SIGSEGV))


def test_a_live_report_and_sigkill():
    def has_written():
        return any(RECORDING.glob("simulated-*.hot")) and on_line(Report(RECORDING), "unfinished") != 0

    launcher = start(*SIMULATE, "--hot", program(), "sleep")
    try:
        wait_until(has_written)
        live = Report(RECORDING)
        check_unfinished(live)
        os.kill(live["processes"][0]["process"], signal.SIGKILL)
    except BaseException:
        os.killpg(launcher.pid, signal.SIGKILL)
        raise
    check_unfinished(with_report(finish(launcher), -signal.SIGKILL).report)


def test_one_event():
    report = hot("--hot-event", "branches", program(), "once")
    assert list(report["hot"]) == ["branches"]
    result = run(*SIMULATE, "--hot-event", "cycles", program())
    assert result.returncode == 125
    assert "not among this run's simulated events" in result.stderr


@pytest.mark.parametrize("workload", [("matrix", 200), ("hash", 200_000)], ids=str)
def test_cachegrind_agrees_on_each_line(workload):
    command = (build("workloads.c", "-g"), *workload)
    region = hot(*command, events=",".join(cachegrind.EVENTS)).region("work")
    succeed(*cachegrind.COMMAND, "--cachegrind-out-file=peer", *command)
    peer = cachegrind.lines_of(Path("peer"), "work")
    assert cachegrind.our_lines(region, "instructions") == peer["instructions"]
    misses = cachegrind.our_lines(region, "L1-dcache-load-misses")
    for line in misses | peer["L1-dcache-load-misses"]:
        assert misses[line] == pytest.approx(peer["L1-dcache-load-misses"][line], rel=0.05), line
