"""What the bracket costs and how right the counts are, in instructions on the model."""

import pytest
from harness import ROOT, build, succeed
from machines import MODELS, model, on
from scenarios import check_known_loops

FOUR_EVENTS = "instructions,cycles,branches,L1-dcache-loads"
compilers = pytest.mark.parametrize("compiler", ["gcc", "clang"])


@compilers
@pytest.mark.parametrize(("events", "limit"), [("instructions", 26), (FOUR_EVENTS, 40)])
def test_raw_count_of_an_empty_region(compiler, events, limit):
    report = model().profile(build("known_loops.c", compiler=compiler), events=events).report
    assert report["mode"] == "rdpmc"
    assert 0 < report.count("empty", "instructions")["raw"] / report.region("empty")["calls"] <= limit
    assert 0 < report.event("instructions")["overhead"] <= limit


def pair_cost(output):
    return float(output.stdout)


@compilers
def test_whole_cost_of_a_warm_pair(compiler):
    program = build(ROOT / "bench/pair_cost.c", compiler=compiler)
    assert 20 < pair_cost(model().profile(program, events=FOUR_EVENTS)) <= 265


@compilers
def test_cost_of_markers_without_the_library(compiler):
    def cost(*flags):
        program = build(ROOT / "bench/pair_cost.c", *flags, compiler=compiler)
        return pair_cost(succeed(*model().require().prefix, program))

    assert 0 < cost() <= 2 * 3
    assert cost("-DPERFREGION_DISABLE") == 0


@compilers
@on(MODELS)
@pytest.mark.parametrize("events", ["instructions", FOUR_EVENTS, "page-faults,branches,instructions"])
def test_known_loops(machine, compiler, events):
    report = machine.profile(build("known_loops.c", compiler=compiler), events=events).report
    assert report["mode"] == machine.mode
    check_known_loops(report)
    if "branches" in events:
        assert report.count("1000", "branches")["max"] == pytest.approx(1000, abs=1)


@pytest.mark.slow
@compilers
@on(MODELS)
@pytest.mark.parametrize("flags", ["-O1", "-O3", "-Os", "-fno-pie -no-pie", "-flto", "-fcf-protection=full"])
def test_known_loops_however_optimised(machine, compiler, flags):
    check_known_loops(machine.profile(build("known_loops.c", *flags.split(), compiler=compiler)).report)


def test_the_figures_of_a_region_agree_with_each_other():
    report = model().profile(build("known_loops.c"), events="instructions,cycles").report
    loop, parent = report.count("1000", "instructions"), report.count("parent", "instructions")
    assert loop["raw"] == loop["value"] + 12 * report.event("instructions")["overhead"]
    assert loop["min"] <= loop["median"] <= loop["max"]
    assert loop["self"] == loop["value"]
    children = sum(report.count(name, "instructions")["value"] for name in ("first child", "second child"))
    assert parent["self"] == parent["value"] - children
    assert report.region("second child")["path"] == ["parent", "second child"]
    assert report.region("with operations")["ops"] == 12 * 16
    # The model gives a cycle to an instruction that uses no memory.
    assert report.region("1000")["metrics"]["ipc"] == pytest.approx(1, abs=0.01)
    assert loop["share"] == loop["value"] / report["program"]["counts"]["instructions"]["value"]
    assert loop["verdict"] == "good"
    assert report.count("empty", "instructions")["verdict"] != "good"


@compilers
@pytest.mark.parametrize("kib", [1, 64])
def test_the_example_is_6_instructions_2_loads_and_1_branch_an_access(compiler, kib):
    program = build(ROOT / "examples/random-access/random-access.c", compiler=compiler)
    region = model().profile(program, kib, events=FOUR_EVENTS).report.region("random-access")
    assert region["ops"] == 16 * kib
    for event, each in {"instructions": 6, "L1-dcache-loads": 2, "branches": 1}.items():
        assert region["counts"][event]["value"] == pytest.approx(each * region["ops"], abs=4)
