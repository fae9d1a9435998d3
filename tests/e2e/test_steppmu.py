"""The model itself, since most other tests trust it."""

import signal

import pytest
from harness import build, run, succeed
from machines import model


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
