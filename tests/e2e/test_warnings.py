"""A warning appears once, and only when it tells the reader something."""

import platform

import pytest
from harness import BUILD, PERFREGION, build, countable, need, run
from machines import RECORDING, with_report


def profile(*words):
    return with_report(run(PERFREGION, "run", "-o", RECORDING, *words)).report


def simulate(*options):
    need((BUILD / "lib/perfregion").exists(), "valgrind, when the project is built")
    return profile("-m", "simulate", *options, build("one_region.c"))


@pytest.fixture
def _no_pmu():
    need("software" in countable(), "perf_event_open: sysctl kernel.perf_event_paranoid=2")
    if "hardware" in countable():
        pytest.skip("needs a machine without a PMU")


def test_time_under_simulation_is_told_only_if_asked_for():
    report = simulate()
    assert (report.warnings(), report.event("time")["status"]) == ([], "unsupported")
    (warning,) = simulate("-e", "instructions,time").warnings()
    assert warning.startswith("time not counted")


def test_a_missing_member_of_a_set_is_told_only_if_named():
    report = simulate("-e", "tlb")
    missing = report.event("iTLB-load-misses")
    assert (report.warnings(), missing["status"], bool(missing["reason"])) == ([], "unsupported", True)
    (warning,) = simulate("-e", "tlb,iTLB-load-misses").warnings()
    assert warning.startswith("iTLB-load-misses not counted")


@pytest.mark.usefixtures("_no_pmu")
def test_a_set_that_is_missing_altogether_is_told_by_its_name():
    (warning,) = profile("-e", "cache,page-faults", build("one_region.c")).warnings()
    assert warning.startswith("cache events not counted")


@pytest.mark.usefixtures("_no_pmu")
def test_the_note_of_a_missing_pmu_is_one_line():
    (note,) = profile(build("one_region.c")).warnings()
    assert len(note) <= 92
    assert "`perfregion doctor`" in note
    assert "--mode simulate" in note


def hooked(*patterns, arguments=()):
    options = [f"--function={pattern}" for pattern in patterns]
    return profile("-e", "time", *options, build("hooks/open_at_exit.c"), *arguments)


def test_calls_in_progress_at_exit_are_unfinished_and_get_no_warning():
    report = hooked("*@open_at_exit")
    unfinished = {name: report.region(name)["unfinished"] for name in ("main", "exits", "blocks")}
    assert (unfinished, report.warnings()) == ({"main": 1, "exits": 3, "blocks": 1}, [])


@pytest.mark.parametrize("others", [("main", "exits", "blocks"), ()], ids=["among others", "alone"])
def test_a_call_left_by_longjmp_is_told(others):
    if not others and platform.machine() != "x86_64":
        pytest.skip("only a later hooked call shows that its frame has gone")
    (warning,) = hooked("jumps", *others, arguments=["jumps"]).warnings()
    assert warning.startswith('function "jumps" has 1 call that never returned')


def test_boilerplate_is_refused_aloud_only_if_named():
    refusals = hooked("*@open_at_exit", "_start@open_at_exit").warnings("refused")
    assert [refusal.split()[0] for refusal in refusals] == ["'_start'"]


def test_the_refusals_of_a_glob_share_a_line():
    (warning,) = hooked("*setjmp@libc").warnings("refused")
    assert warning.startswith("3 matches of '*setjmp@libc' in libc.so.6 are not hooked")
    assert warning.endswith("it returns twice")
