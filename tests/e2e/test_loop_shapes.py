"""--loop on over a hundred loops of varied shape, from each compiler at each level."""

import os
from pathlib import Path

import pytest
from harness import PERFREGION, run, succeed
from loop_cases import built, calls_by_name, loop_at, true_runs
from machines import RECORDING, host, with_report

SOURCES = ["loops/shapes.c", "loops/shapes.cpp"]
MISLEADING = "loops/misleading.c"
BUILDS = [(compiler, level) for compiler in ("gcc", "clang") for level in ("-O0", "-O2", "-O3")]


def shapes(source, *flags, compiler="gcc"):
    return built(source, "-w", *(["-std=c++17"] if source.endswith("pp") else []), *flags, compiler=compiler)


def names_of(source):
    return {f"{Path(source).name}:{line}": runs for line, runs in true_runs(source).items()}


def probe_all(source, program):
    """Returns how many loops there are, and the wrong counts and right ones of those that were probed."""
    truth = names_of(source)
    result = host("mapped").profile(program, events="time", settings={"loop": list(truth)})
    assert result.stdout == succeed(program).stdout
    calls = calls_by_name(result.report)
    refusals = " ".join(result.report.warnings("refused") + result.report.warnings("no-match"))
    counted = {name: calls[f"loop:{name}"] for name in truth if f"{name}'" not in refusals}
    assert not any(region["unfinished"] for region in result.report["regions"])
    wrong = {name: (count, truth[name]) for name, count in counted.items() if count not in truth[name]}
    return len(truth), wrong, len(counted) - len(wrong)


def check_share(programs, least):
    loops, wrong, right = zip(
        *(probe_all(source, program) for source, program in programs.items()), strict=True
    )
    assert not any(wrong)
    assert sum(loops) > 100
    assert sum(right) >= least * sum(loops)


@pytest.mark.parametrize(("compiler", "level"), BUILDS)
def test_output_and_calls(compiler, level):
    check_share({source: shapes(source, level, compiler=compiler) for source in SOURCES}, 0.9)


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "flags", ["-O1", "-Os", "-O3 -march=native", "-fno-pie -no-pie", "-fcf-protection -fno-plt"]
)
def test_other_options(compiler, flags):
    check_share({source: shapes(source, *flags.split(), compiler=compiler) for source in SOURCES}, 0.85)


@pytest.mark.parametrize(
    ("compiler", "level"),
    [
        ("gcc", "-O2"),
        ("gcc", "-Os"),
        ("clang", "-O2"),
        pytest.param("gcc", "-O0", marks=pytest.mark.slow),
        pytest.param("gcc", "-O3", marks=pytest.mark.slow),
    ],
)
def test_a_loop_that_misleads_is_right_or_refused(compiler, level):
    _, wrong, right = probe_all(MISLEADING, shapes(MISLEADING, level, "-lm", compiler=compiler))
    assert not wrong
    assert right >= 4


def test_what_only_seems_to_mislead_is_counted():
    runs = {"comment": 1, "roots": 1, "bodies": 5}
    expected = {loop_at(MISLEADING, comment): calls for comment, calls in runs.items()}
    program = shapes(MISLEADING, "-O2", "-lm")
    report = host("mapped").profile(program, events="time", settings={"loop": list(expected)}).report
    assert calls_by_name(report) == {f"loop:{name}": calls for name, calls in expected.items()}


def test_a_loop_that_has_no_name_is_offered_by_its_address():
    program = shapes(MISLEADING, "-O2", "-lm", compiler="clang")
    report = host("mapped").profile(program, settings={"loop": loop_at(MISLEADING, "comment")}).report
    assert "its condition is tested in the loop at 0x" in report.warnings("no-match")[0]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_without_the_source(compiler):
    programs = {source: shapes(source, "-O2", compiler=compiler) for source in SOURCES}
    for program in programs.values():
        os.utime(program, (0, 0))  # so that the source seems to have been edited since
    check_share(programs, 0.8)


@pytest.mark.parametrize(("compiler", "level"), [("gcc", "-O0"), ("gcc", "-O2"), ("clang", "-O3")])
def test_all_that_probes_add_is_taken_off(compiler, level):
    program = shapes(SOURCES[0], level, compiler=compiler)
    events = ["instructions", "branches", "L1-dcache-loads", "L1-dcache-stores", "branch-misses"]
    command = [PERFREGION, "run", "-m", "simulate", "-o", RECORDING, "-e", ",".join(events), "-f", "main"]

    def counts(*options):
        report = with_report(run(*command, *options, program, "exact")).report
        return [report.count("main", event)["value"] for event in events]

    assert counts("--loop", ";".join(names_of(SOURCES[0]))) == counts()
