"""Reading counters from mapped pages: no system call in a warm marker, and counts that stay exact."""

import platform
import re

import pytest
from harness import LIBRARY, build, succeed
from machines import host, model, on
from scenarios import check_known_loops
from sysfs import describe_hybrid
from test_figures import FOUR_EVENTS

SOFTWARE = "task-clock,page-faults,context-switches"
MIXED = "instructions,cycles,branches,page-faults"
SERIES = {"PERFREGION_SERIES": 1}
# The model's options, and the events.
AWKWARD = {
    "mixed": ((), MIXED),
    "hybrid": (("--hybrid", 10**9), FOUR_EVENTS),
    "multiplexed": (("--counters", 2, "--rotate-every", 10**9), FOUR_EVENTS),
}


def profile_awkward(kind, *program, **options):
    model_options, events = AWKWARD[kind]
    env = describe_hybrid() if kind == "hybrid" else None
    return model("auto", *model_options).profile(*program, events=events, env=env, **options)


@pytest.mark.parametrize("events", [SOFTWARE, "page-faults", "context-switches", "minor-faults,major-faults"])
def test_software_events_ask_the_kernel_only_after_a_switch(as_user, events):
    result = as_user(host("auto"), "warm_markers.c", 100_000, events=events)
    reads, switches, faults = map(int, result.stdout.split())
    assert result.report["mode"] == "mapped"
    assert result.report.region("inner")["calls"] == 100_003
    assert reads <= 6 * (1 + switches + faults)


@pytest.mark.parametrize("kind", AWKWARD)
def test_warm_markers_and_hooks_never_ask_the_kernel(kind):
    result = profile_awkward(kind, build("warm_markers.c"), 20, settings={"function": "descend"})
    assert result.report["mode"] == "rdpmc"
    assert result.stdout.split()[0] == "0"


@pytest.mark.parametrize("kind", ["mixed", "hybrid"])
def test_the_bracket_stays_short(kind):
    report = profile_awkward(kind, build("known_loops.c")).report
    assert 0 < report.count("empty", "instructions")["raw"] / report.region("empty")["calls"] <= 50
    check_known_loops(report)


def calls_of(report, name, event):
    return [call["counts"][event] for call in report.region(name)["series"]]


@pytest.mark.parametrize("events", [SOFTWARE, "page-faults,minor-faults"])
def test_every_call_has_its_own_page_faults(as_user, events):
    result = as_user(host("auto"), "uneven_work.c", 500, events=events, env=SERIES)
    *inner, outer = map(int, result.stdout.split())
    for event in {"page-faults", "minor-faults"} & set(events.split(",")):
        assert calls_of(result.report, "inner", event) == inner
        assert result.report.count("outer", event)["value"] == outer


def test_instructions_stay_exact_when_the_ring_of_faults_runs_out():
    result = model("auto").profile(build("uneven_work.c"), 25, events=MIXED, env=SERIES)
    *inner, outer = map(int, result.stdout.split())
    assert calls_of(result.report, "inner", "page-faults") == inner
    assert calls_of(result.report, "inner", "instructions") == pytest.approx([100 * n for n in inner], abs=4)
    assert result.report.count("outer", "page-faults")["value"] == outer
    assert result.report.count("outer", "instructions")["value"] == pytest.approx(100 * outer, abs=25 * 8)


def test_task_clock_is_the_time_on_a_cpu():
    region = host("mapped").profile(build("sleeps.c"), events=SOFTWARE).report.region("sleeps")
    time, on_cpu = (region["counts"][event]["value"] for event in ("time", "task-clock"))
    assert 0 < on_cpu < time / 2
    assert on_cpu + region["off_cpu"]["ns"] == pytest.approx(time, rel=0.002)


def test_an_event_with_no_page_is_read_beside_rdpmc():
    report = model().profile(build("known_loops.c"), events="instructions,alignment-faults").report
    assert (report["mode"], report.count("parent", "alignment-faults")["value"]) == ("rdpmc", 0)
    check_known_loops(report)


def test_more_counters_than_a_reader_is_unrolled_for():
    events = ",".join(["instructions", *(f"r{0x10000 * n + 0xC0:x}" for n in range(1, 10))])
    report = model("rdpmc", "--counters", 10).profile(build("known_loops.c"), events=events).report
    check_known_loops(report)


def test_short_calls_between_rotations_are_estimated():
    machine = model("auto", "--counters", 2, "--rotate-every", 20_000)
    report = machine.profile(build("many_calls.c"), 1000, events=FOUR_EVENTS).report
    for event, each in {"instructions": 201, "branches": 100}.items():
        count = report.count("loop", event)
        assert count["status"] == "estimated"
        assert count["value"] == pytest.approx(1000 * each, rel=0.03)


@pytest.mark.parametrize("period", [pytest.param(1511, marks=pytest.mark.slow), 5003])
def test_no_counter_is_read_that_a_small_core_lacks(period):
    """Context switches move the events over all six counters of a big core."""
    machine = model("auto", "--hybrid", period, "--small-counters", 3, "--switch-every", 3001)
    events = "instructions,branches"
    report = machine.profile(build("many_calls.c"), 300, events=events, env=describe_hybrid() | SERIES).report
    assert report.region("loop")["calls"] == 300
    if period == 1511 and report["mode"] == "read":  # a detour barely fits between two moves
        assert any("interruptions came too often" in warning for warning in report.warnings())
        return
    assert (report["mode"], report.count("loop", "instructions")["status"]) == ("rdpmc", "measured")
    calls = calls_of(report, "loop", "instructions")
    assert calls.count(201) > 200
    # A move in the midst of a detour, at either end, leaves one group's read() in the count or out of it.
    assert all(abs(call - 201) <= 2 * 45 for call in calls)


@on([model("auto"), model("read")])
def test_an_event_that_small_cores_lack_is_corrected_on_big_ones_and_never_0(machine):
    machine = machine.having("--hybrid", 500_000)
    program = build("stores_on_any_core.c")
    events = "instructions,L1-dcache-stores"
    for delay in (1, 125_000, 250_000):
        lines = machine.profile(program, delay, events=events, env=describe_hybrid()).stdout.split()
        assert set(lines) == {"none", "100"}


@on([model("auto"), model("read"), model("ioctl")])
@pytest.mark.parametrize("arguments", [(), ("from the start",)], ids=["later", "from the start"])
def test_costs_are_measured_once_the_counters_are_back(machine, arguments):
    report = machine.having("--counters", 4).profile(build("loses_counters.c"), *arguments).report
    assert report.count("meanwhile", "instructions")["status"] == "not-counted"
    machine.check(report.region("after"), 60, calls=3)
    assert report.event("instructions")["overhead"] > 0


@pytest.mark.parametrize("period", [pytest.param(2503, marks=pytest.mark.slow), 20011])
def test_a_parent_that_moves_between_core_types_is_right_or_says_so(period):
    program = (build("warm_markers.c"), 50)
    truth = model("auto").profile(*program, events="instructions").report.count("outer", "instructions")
    moving = model("auto", "--hybrid", period).profile(*program, events=MIXED, env=describe_hybrid())
    count = moving.report.count("outer", "instructions")
    assert count["verdict"] != "good" or count["value"] == pytest.approx(truth["value"], rel=0.01)


def test_region_last_has_nothing_of_a_dead_counter():
    machine = model("auto", "--dead", "stores")
    result = machine.profile(build("stores_on_any_core.c"), 1, events="instructions,L1-dcache-stores")
    assert set(result.stdout.split()) == {"none"}


@pytest.mark.parametrize("skip", [0, 1])
@pytest.mark.parametrize("name", ["step", "marked"])
def test_every_does_not_lock_on_to_periodic_work(name, skip):
    settings = {"every": 10, "skip": skip} | ({"function": name} if name == "step" else {})
    first, second = (
        host("auto").profile(build("periodic.c"), settings=settings).report.region(name) for _ in range(2)
    )
    assert first["calls"] in (999, 1000)
    assert first["counts"]["page-faults"]["value"] / first["calls"] == pytest.approx(2, abs=0.6)
    assert first["counts"]["page-faults"]["value"] == second["counts"]["page-faults"]["value"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86-64 assembly")
def test_every_reader_waits_for_earlier_work_before_it_takes_the_time():
    listing = succeed("objdump", "-dC", "--no-show-raw-insn", LIBRARY).stdout
    readers = [text for text in listing.split("\n\n") if re.search(r"::(begin|start)<.*Reader", text[:400])]
    timed = [re.findall(r"\t(lock|lfence|rdtsc)", text) for text in readers if "rdtsc" in text]
    assert len(timed) > 20
    for steps in timed:
        assert steps[:2] == ["lock", "lfence"]
        assert steps.count("lfence") >= 2


def test_the_time_of_a_few_faults_allows_for_the_ring():
    count = host("mapped").profile(build("one_region.c")).report.count("work", "time")
    assert count["uncertainty"] >= 10 * 1000
