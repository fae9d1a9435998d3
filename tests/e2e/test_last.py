"""region_last: a program reads its own last call."""

import pytest
from harness import build, succeed
from machines import MODELS, host, on, on_every_machine

UNITS = {
    "first": 3,
    "latest": 5,
    "other-thread": 11,
    "own-thread": 5,
    "under-right": 2,
    "under-left": 6,
    "inside-recursion": 2,
    "made-7": 7,
    "made-8": 8,
}
ABSENT = (
    "before-any-marker",
    "still-open",
    "unknown-region",
    "uncounted",
    "null-region",
    "null-event",
    "other-thread-before",
)


def answers(result):
    return {label: int(value) for label, value in map(str.split, result.stdout.splitlines())}


@on_every_machine
def test_gives_this_threads_last_finished_call(machine):
    result = machine.profile(build("last.c"), machine.event)
    given = answers(result)
    for label, units in UNITS.items():
        assert given[label] == pytest.approx(units * machine.unit, abs=machine.slack), label
    assert {label: given[label] for label in ABSENT} == dict.fromkeys(ABSENT, -1)
    # The outer call, which holds the inner one's 4 units and more.
    assert given["after-recursion"] == result.report.count("recursive", machine.event)["max"]
    assert given["after-recursion"] >= 4 * machine.unit


def test_agrees_with_the_series_on_time():
    result = host().profile(build("last.c"), "page-faults", env={"PERFREGION_SERIES": 1})
    latest = result.report.region("work")["series"][21]
    assert latest["counts"]["page-faults"] == 5
    assert answers(result)["time"] == pytest.approx(latest["counts"]["time"], rel=0.05)


@pytest.mark.parametrize("flags", [(), ("-DPERFREGION_DISABLE",)])
def test_gives_nothing_without_the_library(flags):
    given = answers(succeed(build("last.c", *flags), "page-faults"))
    assert set(given.values()) == {-1}
    assert given.keys() >= UNITS.keys()


@on(MODELS)
def test_takes_at_most_100_instructions(machine):
    report = machine.profile(build("last_cost.c"), "cost").report
    for region in ("asking", "asking-time"):
        assert 10 < report.count(region, "instructions")["max"] <= 100


def test_makes_no_system_call():
    host().profile(build("last_cost.c"), "strict")


def test_a_program_built_before_it_still_works():
    region = host().profile(build("first_abi.c", "-fPIE", "-pie")).report.region("old")
    assert (region["calls"], region["ops"]) == (20, 60)
