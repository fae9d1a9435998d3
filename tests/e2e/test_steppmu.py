"""The model itself, since most other tests trust it."""

import signal
from pathlib import Path

import pytest
from harness import build, run, succeed
from machines import CYCLES_OF_A_ROUND, model
from sysfs import describe_cpu


def own_counts(*options):
    machine = model("rdpmc", *options).require()
    # libc's string functions take other paths when the stack lies elsewhere in its page.
    program = ["setarch", "--addr-no-randomize", build("own_counters.c", "-static"), "hardware"]
    return succeed(*machine.prefix, *program).stdout.split()


def test_interpreting_gives_what_single_steps_give():
    stepped = own_counts("--step-all")
    _, page_faults, instructions, _, _ = map(int, stepped)
    assert page_faults == 64
    assert instructions > 50_000
    assert own_counts() == stepped


def test_context_switches_change_no_count():
    assert own_counts("--switch-every", 1009) == own_counts()


def model_facts(*options):
    return [*model("rdpmc", *options).require().prefix, build("model_facts.c", "-static")]


def facts(options, *arguments):
    lines = succeed(*model_facts(*options), *arguments).stdout.splitlines()
    return {name: int(value) for name, value in map(str.split, lines)}


@pytest.mark.parametrize("options", [[], ["--step-all"]])
def test_the_clock_advances_by_a_nanosecond_for_each_instruction(options):
    seen = facts(options, "clock")
    assert seen["spin.ns"] == seen["spin.enabled"] == pytest.approx(20_001, abs=100)
    real_rate = seen["real.ticks"] / seen["real.ns"]
    assert seen["spin.ticks"] / seen["spin.ns"] == pytest.approx(real_rate, rel=0.2)
    assert seen["rdpmc.ticks"] / seen["rdpmc.ns"] == pytest.approx(
        seen["spin.ticks"] / seen["spin.ns"], rel=0.001
    )


def test_only_a_call_that_sleeps_is_a_context_switch():
    seen = facts([], "clock")
    assert (seen["spin.lock"], seen["awake.lock"], seen["sleep.lock"]) == (0, 0, 2)
    assert seen["awake.ns"] == seen["awake.enabled"]
    assert seen["sleep.ns"] >= 100_000_000
    assert seen["sleep.enabled"] < 1000


def test_a_trapped_rdpmc_takes_time_and_no_clock_runs_backwards():
    plain, trapped = facts([], "clock"), facts(["--trap-rdpmc"], "clock")
    assert trapped["rdpmc.ns"] == trapped["rdpmc.enabled"] == plain["rdpmc.ns"] + 1000 * 10_000
    assert min(trapped[key] for key in ("start.ns", "start.ticks", "stop.ns", "stop.ticks")) >= 0


def test_locked_instructions_and_the_kernels_own_pages_work():
    assert facts([], "memory") == {"faults": 3, "word": 15}


def test_small_cores_have_their_own_number_of_counters():
    hybrid = ["--hybrid", 100, "--counters", 5]
    assert facts(hybrid, "groups") == {"big": 5, "small": 5}
    fewer = [*hybrid, "--small-counters", 3]
    assert facts(fewer, "groups") == {"big": 5, "small": 3}
    assert run(*model_facts(*fewer), "rdpmc", 2).returncode == 0
    assert run(*model_facts(*fewer), "rdpmc", 3).returncode == 128 + signal.SIGSEGV
    assert run(*model_facts(*hybrid), "rdpmc", 3).returncode == 0


@pytest.mark.parametrize(
    ("name", "kind", "config"),
    [
        ("cycles", 0, 0),
        ("instructions", 0, 1),
        ("instructions", 4, 0xC0),
        ("branches", 0, 4),
        ("branch-misses", 0, 5),
        ("loads", 3, 0),
        ("stores", 3, 0x100),
        ("L1-dcache-load-misses", 3, 0x10000),
    ],
)
def test_a_dead_event_runs_and_stays_zero(name, kind, config):
    seen = facts(["--dead", name], "event", kind, config)
    assert (seen["count"], seen["index"]) == (0, 1)
    assert seen["enabled"] > 0


def test_other_events_count_beside_a_dead_one():
    assert facts(["--dead", "cycles"], "event", 0, 1)["count"] > 0


@pytest.mark.parametrize(
    ("cpu", "options", "codes", "indexes"),
    [
        ("GenuineIntel-6-55", "", "c0 3c c0 c4 c4 c4 c4", [2**30 + 1, 2**30 + 2, 4, 1, 2, 3]),
        ("GenuineIntel-6-55", "--stolen 1", "3c c4 c4 c4 c4", [0] * 5),
        ("GenuineIntel-6-55", "--counters 2", "c0 3c c4", [2**30 + 1, 2**30 + 2]),
        ("GenuineIntel-6-8f", "", "c4 81d0 e124 e724 12a 2724", [5, 1, 2, 3, 4]),
        ("AuthenticAMD-26-2", "", "76 f03 f03 c0 c2", [5, 1, 3, 6]),
        ("Arm-65-d4f", "", "8 8 8 8 8 8 11 8", [1, 2, 3, 4, 5, 6, 2**30 + 1]),
    ],
)
def test_a_cpu_gives_counters_by_its_constraints(cpu, options, codes, indexes):
    """The group grows until it is refused. A page's index is one more than the counter, or 0 for none."""
    codes = [int(code, 16) for code in codes.split()]
    command = [*model_facts(*options.split(), "--log", "groups"), "indexes", *codes]
    assert list(map(int, succeed(*command, env={"PERFREGION_CPU": cpu}).stdout.split())) == indexes
    enabled, running, pmu, *logged = Path("groups").read_text().split()
    assert (running == enabled, pmu) == (any(indexes), "4")
    assert logged == [hex(code) for code in codes[: len(indexes)]]


def test_slots_follow_the_stated_rule():
    events, crestmont = ["r72", "r73", "r71", "r74"], describe_cpu("GenuineIntel-6-af")
    report = (
        model().profile(build("pipeline.c"), "slots", 2000, events=",".join(events), env=crestmont).report
    )
    for name, cycles in CYCLES_OF_A_ROUND.items():
        counted = [report.count(name, event)["value"] / 2000 / 6 for event in events]
        assert counted == pytest.approx(cycles, abs=0.1), name
