"""`-e topdown`, `-e flops` and `-e cache` on each CPU that the model plays. See tests/steppmu/README.md."""

import json
from pathlib import Path

import pytest
from harness import PERFREGION, build, run
from machines import CYCLES_OF_A_ROUND, model, with_report
from sysfs import describe_cpu, describe_hybrid, describe_pmu, listing

SHARES = ("retiring", "bad_speculation", "frontend_bound", "backend_bound")
ROUNDS = 2000
# Instructions on each core type: enough to calibrate the markers there.
MOVES = ["--hybrid", 50_021]

SKYLAKE, ICE_LAKE, GOLDEN_COVE = "GenuineIntel-6-55", "GenuineIntel-6-6a", "GenuineIntel-6-8f"
ALDER_LAKE, METEOR_LAKE, LUNAR_LAKE = "GenuineIntel-6-97", "GenuineIntel-6-aa", "GenuineIntel-6-bd"
ZEN4, ZEN5, V2 = "AuthenticAMD-25-11", "AuthenticAMD-26-2", "Arm-65-d4f"

# With `instructions` where there is room for it.
COVE_CODES = "1a4 19c 2a4 2c2 10ad c0"
GRACEMONT_CODES = "3c 71 74 c2 c0"
CRESTMONT_CODES = "3c 71 74 72 73 c0"
ZEN_CODES = "76 1000001a0 100001ea0 7aa c1 c0"
NEOVERSE_CODES = "11 3a 3b 3d 3e 3f"


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def codes(text):
    return sorted(int(code, 16) for code in text.split())


def profile(env, events, *arguments, options=(), mode="auto"):
    machine = model(mode, "--log", "groups", *options)
    return machine.profile(build("pipeline.c"), *arguments, events=events, env=env).report


def groups(report, pmu=4):
    """The codes of each group that was enabled during all regions, which the trials were not."""
    time = sum(region["counts"]["time"]["value"] for region in report["regions"])
    lines = [line.split() for line in Path("groups").read_text().splitlines()]
    kept = [members for enabled, _, on, *members in lines if int(enabled) >= time and int(on) == pmu]
    return [codes(" ".join(members)) for members in kept]


def check_shares(report, within=0.005):
    for name, cycles in CYCLES_OF_A_ROUND.items():
        metrics = report.region(name)["metrics"]
        expected = [part / sum(cycles) for part in cycles]
        assert [metrics[key] for key in SHARES] == pytest.approx(expected, abs=within), name


@pytest.mark.parametrize(
    ("cpu", "opened"),
    [
        (SKYLAKE, "3c 19c 10e 2c2 10d c0"),
        (ICE_LAKE, "1a4 19c 2a4 2c2 100d 104010d c0"),
        slow(GOLDEN_COVE, COVE_CODES),
        slow("GenuineIntel-6-ad", COVE_CODES),
        slow("GenuineIntel-6-be", GRACEMONT_CODES),
        slow("GenuineIntel-6-af", CRESTMONT_CODES),
        slow(ZEN4, ZEN_CODES),
        (ZEN5, ZEN_CODES),
        slow("Arm-65-d40-r1p1", f"{NEOVERSE_CODES} 10"),
        (V2, f"{NEOVERSE_CODES} 10"),
        ("Arm-65-d49-r0p2", f"{NEOVERSE_CODES} 10"),
        slow("Arm-65-d49-r0p3", f"{NEOVERSE_CODES} 10"),
        slow("Arm-65-d49", f"{NEOVERSE_CODES} 10"),
        slow("Arm-65-d8e", f"{NEOVERSE_CODES} 8162"),
        slow("Arm-65-d84", f"{NEOVERSE_CODES} 8162"),
    ],
)
def test_one_group_gives_the_shares(cpu, opened):
    report = profile(describe_cpu(cpu), "topdown", "slots", ROUNDS)
    assert (report["mode"], groups(report)) == ("rdpmc", [codes(opened)])
    check_shares(report)


@pytest.mark.parametrize(
    ("cpu", "big", "small"),
    [
        (ALDER_LAKE, COVE_CODES, GRACEMONT_CODES),
        slow(METEOR_LAKE, COVE_CODES, CRESTMONT_CODES),
        slow(LUNAR_LAKE, "1a4 19c 2a4 2c2 c0", "3c 19c 2a4 2c2 73 c0"),
    ],
)
def test_a_hybrid_adds_up_the_slots_of_its_core_types(cpu, big, small):
    report = profile(describe_hybrid(cpu), "topdown", "slots", 20_000, options=MOVES)
    assert (groups(report, 4), groups(report, 10)) == ([codes(big)], [codes(small)])
    # A move inside a marker leaves some of its cost in the counts.
    check_shares(report, within=0.02)


@pytest.mark.slow
def test_a_hybrid_that_stays_on_its_big_cores_has_shares():
    check_shares(
        profile(describe_hybrid(ALDER_LAKE), "topdown", "slots", ROUNDS, options=["--hybrid", 10**9])
    )


def test_the_table_names_each_regions_largest_share():
    text = " ".join(profile(describe_cpu(ZEN5), "topdown", "slots", ROUNDS).text().split())
    assert 'In "adds" (71%) the largest share is retiring' in text
    assert 'In "guesses" (76%) the largest share is bad speculation' in text
    assert 'In "jumps" (73%) the largest share is front-end bound' in text
    assert 'In "misses" (72%) the largest share is back-end bound' in text


def test_instructions_give_way_to_a_stolen_counter():
    report = profile(describe_cpu(ZEN4), "topdown", "slots", ROUNDS, options=["--stolen", 1])
    assert (report["mode"], groups(report)) == ("rdpmc", [codes(ZEN_CODES.removesuffix(" c0"))])
    check_shares(report)


@pytest.mark.slow
@pytest.mark.parametrize("cpu", [SKYLAKE, V2])
def test_a_stolen_counter_that_splits_the_group_gives_estimates(cpu):
    report = profile(describe_cpu(cpu), "topdown", "slots", 200_000, options=["--stolen", 1])
    assert len(groups(report)) == 2
    assert report.count("adds", "cycles")["status"] == "estimated"
    check_shares(report, within=0.02)


@pytest.mark.slow
def test_two_counters_give_no_shares_from_a_few_turns():
    report = profile(describe_cpu(V2), "topdown", "slots", ROUNDS, options=["--counters", 2])
    assert sorted(map(len, groups(report))) == [1, 2, 2, 2]
    assert report.count("adds", "cycles")["status"] == "estimated"
    assert [report.region("adds")["metrics"][key] for key in SHARES] == [None] * 4
    assert "--passes" in report.text()


def test_passes_give_exact_shares_on_two_counters():
    command = model("auto", "--counters", 2).command(build("pipeline.c"), "slots", ROUNDS, events="topdown")
    command.insert(command.index("run") + 1, "--passes")
    report = with_report(run(*command, env=describe_cpu(V2))).report
    assert {count["status"] for count in report.region("adds")["counts"].values()} == {"measured"}
    check_shares(report)


def test_a_region_that_is_too_short_has_no_shares():
    report = profile(describe_cpu(GOLDEN_COVE), "topdown", "slots", 2)
    assert report.count("adds", "instructions")["status"] == "measured"
    assert [report.region("adds")["metrics"][key] for key in SHARES] == [None] * 4
    assert "too short" in " ".join(report.text().split())


def check_flops(report, rounds, tells_vectors, within=1e-3):
    for name, (flops, in_vectors) in {"sse": (8, 6), "avx": (22, 20)}.items():
        region = report.region(name)
        assert region["metrics"]["gflops"] * region["elapsed_ns"] == pytest.approx(flops * rounds, rel=within)
        share = pytest.approx(in_vectors / flops, rel=within) if tells_vectors else None
        assert region["metrics"].get("vector_share") == share


@pytest.mark.parametrize(
    ("cpu", "tells_vectors"),
    [
        (GOLDEN_COVE, True),
        slow(ICE_LAKE, True),
        slow("GenuineIntel-6-af", False),
        slow(ZEN4, False),
        (ZEN5, False),
        slow("Arm-65-d40", False),
        slow(V2, False),
    ],
)
def test_flops(cpu, tells_vectors):
    report = profile(describe_cpu(cpu), "flops", "flops", 100)
    assert (report["mode"], len(groups(report))) == ("rdpmc", 1)
    check_flops(report, 100, tells_vectors)


@pytest.mark.slow
def test_flops_take_turns_on_skylake():
    report = profile(describe_cpu(SKYLAKE), "flops", "flops", 2000, options=["--rotate-every", 101])
    assert len(groups(report)) == 2
    check_flops(report, 2000, True, within=0.05)


@pytest.mark.slow
def test_flops_add_up_over_a_hybrids_core_types():
    report = profile(describe_hybrid(LUNAR_LAKE), "flops", "flops", 3000, options=["--hybrid", 10_007])
    assert min(report.count("sse", event)["value"] for event in ("fp-ops", "fp-x1")) > 0
    check_flops(report, 3000, False)


@pytest.mark.slow
def test_flops_are_withheld_where_small_cores_cannot_count_them():
    report = profile(describe_hybrid(ALDER_LAKE), "flops", "flops", 3000, options=["--hybrid", 10_007])
    assert report.count("sse", "fp-x1")["value"] > 0
    assert report.region("sse")["metrics"]["gflops"] is None


@pytest.mark.parametrize(
    ("cpu", "turns", "pairs"),
    [
        slow(SKYLAKE, 2, ["81d0 151", "e724 2724", "1b7 1b7"]),
        slow(ICE_LAKE, 2, ["81d0 151", "e724 2724", "1b7 1b7"]),
        (GOLDEN_COVE, 2, ["81d0 e124", "e724 2724", "12a 12a"]),
        slow(ZEN5, 1, ["40 c860", "ff64 964"]),
        slow(V2, 2, ["4 3", "16 17", "36 37"]),
    ],
)
def test_misses_stay_in_the_group_of_their_accesses(cpu, turns, pairs):
    opened = groups(profile(describe_cpu(cpu), "cache", "slots", ROUNDS))
    assert len(opened) == turns
    for pair in map(codes, pairs):
        assert pair in [[code for code in group if code in pair] for group in opened]


def test_the_defaults_shrink_to_two_counters_unless_there_are_passes():
    env = describe_cpu(V2)
    report = profile(env, "", "slots", 100, options=["--counters", 2])
    statuses = [event["status"] for event in report["events"][1:]]
    assert (report["mode"], statuses) == ("rdpmc", ["measured", "measured", "not-counted", "not-counted"])
    (warning,) = report.warnings("not-counted")
    assert warning.startswith("L1-dcache-load-misses, branch-misses not counted")
    assert "--passes" in warning
    command = model("auto", "--counters", 2).command(build("pipeline.c"), "slots", 100, events="")
    command.insert(command.index("run") + 1, "--passes")
    report = with_report(run(*command, env=env)).report
    assert [event["status"] for event in report["events"]] == ["measured"] * 5


@pytest.mark.parametrize(
    ("cpu", "words"), [("AuthenticAMD-25-1", "Zen 3 cores"), ("Arm-65-d0c", "on this CPU (Arm-65-d0c)")]
)
def test_a_cpu_without_the_events_is_named(cpu, words):
    report = profile(describe_cpu(cpu), "topdown", "slots", 10)
    (warning,) = report.warnings("not-counted")
    assert words in warning
    assert "retiring" not in report.region("adds")["metrics"]


def test_list_has_the_events_behind_it_and_what_the_generic_ones_count():
    env = describe_cpu(ZEN5)
    entries = listing("--all", "--codes", "topdown", env=env)
    assert entries["de_no_dispatch_per_slot.backend_stalls"] == "4:0x100001ea0"
    assert "ex_ret_ops=4:0xc1" in entries["topdown"]
    assert "L2" in listing("--all", "cache-misses", env=env)["cache-misses"]
    assert "L1" in listing("--all", "cache-misses", env=describe_cpu(V2))["cache-misses"]


def test_arm_takes_the_branches_that_its_kernel_lists():
    env = describe_pmu(
        "armv8_pmuv3_0", 4, {"event": "config:0-15"}, {"br_retired": "event=0x21"}, cpus="0-4095"
    )
    assert listing("--all", "--codes", "branches", env=env | {"PERFREGION_CPU": V2})["branches"].startswith(
        "4:0x21"
    )


def test_a_gate_sees_a_share_move_and_passes_the_same_code():
    def record(name, rounds):
        """Saves "jumps" or "adds" as one region, as if the code had changed."""
        report = profile(describe_cpu(ZEN5), "topdown", "slots", rounds)
        report["regions"] = [report.region(name) | {"name": "work", "path": ["work"]}]
        Path(f"{name}{rounds}.json").write_text(json.dumps(report))
        return f"{name}{rounds}.json"

    def status(old, new, share):
        return run(PERFREGION, "diff", old, new, "--fail-above", f"{share}=5%").returncode

    adds, more_adds, jumps = record("adds", ROUNDS), record("adds", 2 * ROUNDS), record("jumps", ROUNDS)
    assert status(adds, jumps, "frontend_bound") == 1
    assert [status(more_adds, adds, share) for share in SHARES] == [0] * 4


def test_filtered_events_give_no_shares():
    env = describe_cpu("GenuineIntel-6-be") | {"STEPPMU_CPU": "plain"}
    report = profile(env, "topdown", "slots", 100_000)
    assert "topdown_be_bound.all" in report.warnings("dead-counter")[0]
    assert report.region("adds")["metrics"].get("bad_speculation") is None


def test_event_tables_do_not_take_a_hybrids_own_events():
    Path("tables").mkdir()
    event = {"EventName": "TOPDOWN_BE_BOUND.ALL", "EventCode": "0x11", "Unit": "cpu_atom"}
    Path("tables/pipeline.json").write_text(json.dumps([event]))
    env = describe_hybrid(ALDER_LAKE) | {"PERFREGION_EVENT_TABLES": "tables"}
    entries = listing("--all", "--codes", "topdown", env=env)
    assert entries["cpu_atom/topdown_be_bound.all/"].startswith("10:0x74")


def test_hot_samples_the_clock_where_the_regions_need_both_counters():
    machine = model("auto", "--counters", 2)
    command = machine.command(build("pipeline.c"), "slots", 100, events="instructions,cycles")
    command.insert(command.index("run") + 1, "--hot")
    report = with_report(run(*command, env=describe_cpu(V2))).report
    assert list(report["hot"]) == ["cpu-clock"]
    assert report.count("adds", "cycles")["status"] == "measured"
