"""The examples' scripts meet their targets in counts. No time is asserted."""

import re

import pytest
from harness import BUILD, PERFREGION, ROOT, build, need, run, succeed
from machines import model

EXAMPLES = ROOT / "examples"


def example(name, source):
    """What the quick form prints, and its lines on the targets that it met."""
    options = ["--quick", "--no-build", "--output", ".", "--source", source]
    # LeakSanitizer cannot work under the model's ptrace.
    result = succeed(
        EXAMPLES / name / "run", *options, env={"BUILD": BUILD, "LSAN_OPTIONS": "detect_leaks=0"}, timeout=900
    )
    need("Left out" not in result.stdout, source)
    return result.stdout, re.findall(r"^met: (.*)", result.stdout, re.MULTILINE)


def row(text, heading):
    """The cells of the first row with this heading."""
    return [cell.strip() for cell in re.search(rf"^\| {heading} +\|(.*)\|", text, re.MULTILINE)[1].split("|")]


ON_THE_MODEL_AND_ARM64 = ["steppmu", pytest.param("armbox", marks=pytest.mark.slow)]


@pytest.mark.parametrize("source", ON_THE_MODEL_AND_ARM64)
def test_random_access_is_right_from_100_instructions(source):
    text, met = example("random-access", source)
    assert len(met) == 2
    for mode in ("rdpmc", "read", "ioctl"):
        assert row(text, f"{mode} u")[2:] == ["96", "384"]
    region, whole = map(float, row(text, "instructions"))
    assert region == pytest.approx(6, abs=0.02)
    assert whole > 5 * region


@pytest.mark.slow
@pytest.mark.parametrize(("source", "targets"), [("steppmu", 4), ("armbox", 2)])
def test_batches_add_up(source, targets):
    if source == "steppmu":
        model().require()
        need(run("gcc", "-E", "-include", "papi.h", "-xc", "/dev/null").returncode == 0, "libpapi-dev")
    assert len(example("batches", source)[1]) == targets


def test_batches_have_a_series_of_misses():
    text, _ = example("batches", "simulate")
    assert "SIMULATED" in text
    for cell in row(text, "1000"):
        marked, hooked, probed = (int(count.replace(",", "")) for count in cell.split("/"))
        assert marked == pytest.approx(hooked, abs=8)
        assert probed == pytest.approx(hooked, abs=16)  # it has no function's entry and exit


@pytest.mark.slow
def test_the_matcher_costs_under_5_percent():
    assert len(example("matcher", "armbox")[1]) == 3


def test_every_strategy_of_the_matcher_finds_the_same():
    program = build(EXAMPLES / "matcher/matcher.c")
    for way in ("first-letter", "horspool", "shift-and", "adaptive"):
        result = succeed(PERFREGION, "run", "-e", "time", program, way, "a", "aaa", 1, 8)
        counts = {name: int(count) for name, count in map(str.split, result.stdout.splitlines())}
        assert counts["matches"] == 8 * 1022
    assert min(counts[way] for way in ("first-letter", "horspool", "shift-and")) >= 1


def test_a_48_kib_cache_hides_the_naive_order_at_500_only():
    text, met = example("matrix", "simulate")
    assert len(met) == 1
    # A line holds 16 floats.
    assert [float(cell) for cell in row(text, "1000")[:2]] == pytest.approx([1, 1 / 16], rel=0.1)
    assert float(row(text, "500")[2]) < 2
    assert "$ perfregion diff" in text


@pytest.mark.parametrize(
    ("name", "arguments"),
    [("batches", [10, 100, 7]), ("matcher", ["best", "ab", "ab", 1, 1]), ("matrix", [10, 11])],
)
def test_bad_arguments_get_the_usage(name, arguments):
    result = run(build(EXAMPLES / name / f"{name}.c"), *arguments)
    assert (result.returncode, result.stderr[:6]) == (2, "usage:")
