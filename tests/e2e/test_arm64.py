"""The cross-built library on a real arm64 kernel and perf driver, under QEMU. See tests/armbox."""

import pytest
from guest import Guest
from machines import MODES, Machine
from scenarios import KNOWN_LOOPS, SCENARIOS, check_known_loops

pytestmark = pytest.mark.xdist_group("arm64")

# The guest has no libgomp.
GUEST_SCENARIOS = [scenario for scenario in SCENARIOS if "-fopenmp" not in scenario.flags]
# The emulated PMU has seven counters, and counts only instructions and cycles, which are equal.
TEN_EVENTS = "instructions,r08,r11,r01,r02,r03,r04,r05,r06,r07"
N = 100_000_000
TEAMS = ("new", "pool", "pool-of-child")
modes = pytest.mark.parametrize("mode", MODES)


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("guest"))
    for mode in MODES:
        for scenario in GUEST_SCENARIOS:
            guest.add(f"{scenario}-{mode}", scenario.source, mode=mode)
        guest.add(f"loops-{mode}", "known_loops.c", mode=mode, events="instructions,cycles,page-faults")
        guest.add(f"preempting-{mode}", "preempting.c", 100_000, mode=mode)
        guest.add(f"killed-{mode}", "dies.c", 9, mode=mode)
    for mode in ("auto", "read", "ioctl"):
        guest.add(f"multiplexed-{mode}", "long_loops.c", N // 2, mode=mode, events=TEN_EVENTS)
    for mode in MODES:
        guest.add(f"hot-{mode}", "sampled.c", "three-to-one", 40, 2_600_000, mode=mode, hot_rate=500)
    guest.add("hot-faults", "sampled.c", "nested", 500, mode="rdpmc", hot_event="page-faults")
    for scenario in TEAMS:
        guest.add(f"team-{scenario}", "team.c", scenario, 2000, mode="auto", all_threads=1)
    guest.script.append("sysctl -qw kernel.perf_user_access=0")
    for mode in ("auto", "rdpmc"):
        guest.add(f"no-access-{mode}", "known_loops.c", mode=mode)
    return guest.boot()


@modes
@pytest.mark.parametrize("scenario", GUEST_SCENARIOS, ids=str)
def test_scenario(guest, mode, scenario):
    report = guest.report(f"{scenario}-{mode}")
    assert report["mode"] == mode
    scenario.check(Machine("qemu", mode), report)


@modes
def test_known_loops(guest, mode):
    report = guest.report(f"loops-{mode}")
    assert report["mode"] == mode
    check_known_loops(report)
    assert report.count("1000", "cycles")["median"] == pytest.approx(KNOWN_LOOPS["1000"][0], abs=4)


@modes
def test_threads_that_preempt_each_other(guest, mode):
    report = guest.report(f"preempting-{mode}")
    count = report.count("spin", "instructions")
    assert (report.region("spin")["calls"], count["status"]) == (200, "measured")
    assert 200_001 - 4 <= count["min"] <= count["max"] <= 200_001 + 4 + 100


@modes
def test_finished_calls_survive_sigkill(guest, mode):
    report = guest.report(f"killed-{mode}", status=137)
    Machine("qemu", mode).check(report.region("finished"), 6, calls=3)
    assert report.region("open")["unfinished"] == 1


@modes
def test_sampled_cycles(guest, mode):
    report = guest.report(f"hot-{mode}")
    period = 6_000_001
    for name, instructions in (("three", 15_600_000), ("one", 5_200_000)):
        count = report.count(name, "instructions")
        assert count["status"] == "measured"
        assert instructions <= count["min"] <= count["max"] <= instructions + 12 + 100
        assert report.region(name)["hot"]["cycles"]["total"] == pytest.approx(
            40 * instructions / period, rel=0.25
        )


def test_sampled_faults(guest):
    report = guest.report("hot-faults")
    assert [report.region(name)["hot"]["page-faults"]["total"] for name in ("outer", "inner")] == [
        pytest.approx(1500, abs=2)
    ] * 2


@pytest.mark.parametrize("mode", ["auto", "read", "ioctl"])
def test_multiplexing(guest, mode):
    report = guest.report(f"multiplexed-{mode}")
    for name in ("dense", "sparse"):
        count = report.count(name, "instructions")
        assert count["status"] == "estimated"
        assert 0.3 < count["coverage"] < 0.7
        assert count["value"] == pytest.approx(N, rel=0.02)


@pytest.mark.parametrize("mode", ["auto", "rdpmc"])
def test_without_user_access_it_reads_and_says_how_to_turn_it_on(guest, mode):
    report = guest.report(f"no-access-{mode}")
    assert report["mode"] == "read"
    check_known_loops(report)
    assert "perf_user_access" in guest.stderr(f"no-access-{mode}") + report.text()


@pytest.mark.slow
@modes
def test_region_of_more_than_2_to_the_32_instructions(tmp_path, mode):
    guest = Guest(tmp_path)
    guest.add("long", "long_loops.c", 2_200_000_000, mode=mode)
    report = guest.boot().report("long")
    for name in ("dense", "sparse"):
        assert report.count(name, "instructions")["value"] == pytest.approx(4_400_000_000, abs=104)


@pytest.mark.parametrize("scenario", TEAMS)
def test_all_threads_adds_up_a_hardware_event(guest, scenario):
    count = guest.report(f"team-{scenario}").count("team", "instructions")
    assert count["value"] == pytest.approx(4 * 2000 * 100, rel=0.05)
