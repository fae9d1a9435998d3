"""Awkward PMUs, on the model, and events that need kernel mode."""

import os
from pathlib import Path

import pytest
from harness import build, countable, run
from machines import HOSTS, MODELS, host, model, on
from scenarios import check_known_loops

FOUR_EVENTS = "instructions,branches,cycles,L1-dcache-loads"
# The readers that can multiplex, and follow a thread across core types.
KERNEL_MODES = ["auto", "read", "ioctl"]
N = 50_000


def check_context_switches(mode, period):
    """A call is 201 instructions, 100 branches and no load; a retry may add 100 instructions."""
    report = (
        model(mode, "--switch-every", period).profile(build("many_calls.c"), 40, events=FOUR_EVENTS).report
    )
    assert report.region("loop")["calls"] == 40
    for event, truth in {"instructions": 201, "branches": 100, "L1-dcache-loads": 0}.items():
        count = report.count("loop", event)
        assert count["status"] == "measured"
        assert truth - 4 <= count["min"] <= count["max"] <= truth + 4 + 100, (event, count)


@pytest.mark.parametrize("period", [pytest.param(1, marks=pytest.mark.slow), 7, 53, 101, 211, 499, 1009])
def test_context_switches_and_wraps_in_the_markers(period):
    check_context_switches("rdpmc", period)


@pytest.mark.parametrize("mode", ["read", "ioctl"])
def test_context_switches_under_the_kernels_readers(mode):
    check_context_switches(mode, 53)


@pytest.mark.slow
@pytest.mark.parametrize("period", [*range(2, 64), *range(64, 700, 7)])
def test_context_switches_at_every_period(period):
    check_context_switches("rdpmc", period)


@pytest.mark.parametrize("mode", KERNEL_MODES)
@pytest.mark.parametrize("options", ["--counters 2", "--counters 4 --stolen 1"])
def test_multiplexed_events_are_estimated_for_each_region(mode, options):
    machine = model(mode, *options.split(), "--rotate-every", 500)
    report = machine.profile(build("long_loops.c"), N, events=f"{FOUR_EVENTS},page-faults").report
    for name, branches in {"dense": N, "sparse": N / 5}.items():
        for event, truth in {"instructions": 2 * N, "branches": branches}.items():
            count = report.count(name, event)
            assert count["status"] == "estimated"
            assert count["coverage"] == pytest.approx(0.5, abs=0.05)
            assert count["value"] == pytest.approx(truth, rel=0.02), (name, event)
            assert count["median"] is None
        assert report.count(name, "page-faults")["status"] == "measured"
    assert "50%" in report.text() or "estimated" in report.text()


@pytest.mark.parametrize("mode", KERNEL_MODES)
def test_a_group_that_never_ran_in_a_region_is_not_counted(mode):
    machine = model(mode, "--counters", 1, "--rotate-every", 10**9)
    report = machine.profile(build("long_loops.c"), 1000, events="instructions,branches").report
    counts = {event: report.count("dense", event) for event in ("instructions", "branches")}
    for event, truth in {"instructions": 2001, "branches": 1000}.items():
        assert counts[event]["value"] in (None, pytest.approx(truth, abs=4)), counts[event]
    assert [count["status"] for count in counts.values()].count("not-counted") == 1


@pytest.mark.parametrize("mode", KERNEL_MODES)
def test_every_counter_is_taken(mode):
    machine = model(mode, "--counters", 2, "--stolen", 2)
    report = machine.profile(build("one_region.c"), events="instructions,page-faults").report
    assert report.count("work", "instructions")["status"] == "not-counted"
    assert report.event("instructions")["reason"]
    host().check(report.region("work"), 10)


@on(MODELS)
def test_hardware_software_and_unsupported_events_mix(machine):
    report = machine.profile(build("one_region.c"), events="page-faults,instructions,branch-misses").report
    machine.check(report.region("work"), 10)
    host().check(report.region("work"), 10)
    assert report.count("work", "branch-misses")["status"] == "unsupported"


@pytest.fixture
def hybrid_sysfs():
    """Both core types claim every CPU, since the model moves a thread between them on one."""
    for name, number in {"cpu_core": 4, "cpu_atom": 10}.items():
        pmu = Path("sysfs", name)
        pmu.mkdir(parents=True)
        (pmu / "type").write_text(f"{number}\n")
        (pmu / "cpus").write_text(f"0-{max(os.sched_getaffinity(0))}\n")
    return {"PERFREGION_SYSFS": Path("sysfs").resolve()}


@pytest.mark.parametrize("mode", KERNEL_MODES)
@pytest.mark.parametrize("period", [97, 1009, 10**9])
def test_hybrid_counts_add_up_across_core_types(mode, period, hybrid_sysfs):
    machine = model(mode, "--hybrid", period)
    report = machine.profile(
        build("long_loops.c"), 5000, events="instructions,branches", env=hybrid_sysfs
    ).report
    for event, truth in {"instructions": 10_001, "branches": 5000}.items():
        count = report.count("dense", event)
        assert (count["status"], count["coverage"]) == ("measured", 1)
        # The groups are read one after the other, so a move inside a marker shifts a count, by no more
        # than any other context switch in a marker may.
        allowed = 4 if period == 10**9 else 100
        assert count["value"] == pytest.approx(truth, abs=allowed), count


def test_hybrid_event_that_one_core_type_lacks_is_never_scaled(hybrid_sysfs):
    def stores(machine, env=None):
        result = machine.profile(build("own_counters.c"), "software", events="L1-dcache-stores", env=env)
        return result.report.count("counted twice", "L1-dcache-stores")

    whole, half = stores(model("read")), stores(model("read", "--hybrid", 500), hybrid_sysfs)
    assert half["status"] == "partial"
    assert half["coverage"] == pytest.approx(0.5, abs=0.1)
    assert half["value"] < whole["value"]


@pytest.mark.parametrize(
    ("options", "events", "cause"),
    [
        ("--no-rdpmc", "instructions", "rdpmc"),
        ("", "page-faults", "hardware"),
    ],
)
def test_rdpmc_is_refused_where_it_cannot_work(options, events, cause):
    command = model("rdpmc", *options.split()).command("echo", "started", events=events)
    result = run(*command)
    assert (result.returncode, result.stdout) == (125, "")
    assert cause in result.stderr


@pytest.mark.parametrize("events", ["instructions", "instructions,cycles"])
@pytest.mark.parametrize(
    ("options", "mode"), [("", "rdpmc"), ("--no-rdpmc", "read"), ("--trap-rdpmc", "read")]
)
def test_auto_takes_the_cheaper_reader_that_works(options, mode, events):
    report = model("auto", *options.split()).profile(build("known_loops.c"), events=events).report
    assert report["mode"] == mode
    check_known_loops(report)


@on(HOSTS)
def test_context_switches_are_counted_truly(machine, as_user):
    result = as_user(machine, "sleeps.c", events="context-switches")
    count = result.report.count("sleeps", "context-switches")
    assert count["status"] == "measured"
    assert 20 <= count["value"] <= int(result.stdout.split()[1])


@on(HOSTS)
def test_migrations_are_counted_truly_or_denied(machine, as_user, request):
    cpus = sorted(os.sched_getaffinity(0))[:2]
    if len(cpus) < 2:
        pytest.skip("needs two CPUs")
    report = as_user(machine, "migrates.c", *cpus, events="cpu-migrations,page-faults").report
    count = report.count("moves", "cpu-migrations")
    if count["status"] == "denied":
        assert "unprivileged" in request.node.name or "kernel" not in countable()
        assert "paranoid" in report.event("cpu-migrations")["reason"]
    else:
        assert (count["status"], count["value"]) == ("measured", 10)
