"""How --hot is shown: the table, JSON, diff, folded stacks and callgrind. The counts are simulated."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from harness import PERFREGION, PROGRAMS, build, countable, need, run, succeed
from machines import RECORDING
from reports import Report

ROUNDS = 20000
FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
SOURCE = PROGRAMS / "hot_lines.c"


def line_of(text):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


def record(*flags, options=(), output=RECORDING):
    """Runs a copy, as a user's program lies where the next build overwrites it."""
    need(shutil.which("valgrind"), "valgrind")
    shutil.copy(build("hot_lines.c", *flags), "app")
    simulate = ("-m", "simulate", "-e", "instructions,branches")
    return succeed(PERFREGION, "run", "--hot", *simulate, "-o", output, *options, "./app", ROUNDS)


def hot_of(region):
    return region["hot"]["instructions"]


def test_an_inlined_function_has_its_name_line_and_text():
    table = record("-g").stderr
    hot = hot_of(Report(RECORDING).region("heavy"))
    assert (hot["exact"], hot["functions"][0]["function"]) == (True, "mix")
    assert sum(function["count"] for function in hot["functions"]) == hot["total"]
    assert (hot["lines"][0]["file"], hot["lines"][0]["line"]) == (str(SOURCE), line_of("the mixing line"))
    assert re.search(
        rf"\nin all;of it/heavy: .*\n  mix .*\n    hot_lines.c:{line_of('the mixing line')} .* for \(long",
        table,
    )
    assert len(table.splitlines()) <= 60


def test_without_debug_information_there_are_functions_and_one_note():
    table = record().stderr
    hot = hot_of(Report(RECORDING).region("heavy"))
    assert (hot["functions"][0]["function"], hot["lines"]) == ("outer", [])
    assert table.count("build with -g") == 1


def test_a_stripped_function_is_named_by_its_address_and_file():
    symbols = succeed("nm", build("hot_lines.c")).stdout
    address = int(re.search(r"(\w+) T outer", symbols)[1], 16)
    record("-s")
    assert hot_of(Report(RECORDING).region("heavy"))["functions"][0]["function"] == f"{address:#x}@app"


def test_without_markers_it_ends_with_the_command_that_measures_the_hottest():
    table = record("-g", "-DPERFREGION_DISABLE").stderr
    command = shlex.split(table.splitlines()[-1])
    assert command[:8] == ["perfregion", "run", "--mode", "simulate", "-f", "outer", "-f", "plain"]
    succeed(PERFREGION, *command[1:])
    assert Report("perfregion-out").paths == {("outer",), ("plain",)}
    assert "--hot" in succeed(PERFREGION, "run", "./app").stderr


def test_diff_names_the_function_and_the_line_even_after_a_new_build():
    record("-g", options=["--quiet"], output="before")
    Path("before.json").write_text(Report("before").text("--format", "json"))
    record("-g", options=["--quiet"], output="unread")
    record("-g", "-DEDITED")
    for old in ("unread", "before.json"):
        result = json.loads(succeed(PERFREGION, "diff", old, RECORDING, "--format", "json").stdout)
        (heavy,) = (region for region in result["regions"] if "hot" in region)
        assert hot_of(heavy)["lines"][0]["line"] == line_of("the added line")
        assert any(
            f"in outer, with +{3 * ROUNDS:,} at hot_lines.c:{line_of('the added line')}" in text
            for text in result["summary"]
        )
    stale = Report("unread")
    assert hot_of(stale.region("heavy"))["functions"][0]["function"] == "mix"
    assert "changed since the run" in stale.warnings("rebuilt")[0]


def test_a_changed_binary_whose_names_were_not_kept_gives_offsets():
    record("-g")
    (RECORDING / "names.hot").unlink()
    shutil.copy(build("hot_lines.c", "-g", "-DEDITED"), "app")
    report = Report(RECORDING)
    assert hot_of(report.region("heavy"))["functions"][0]["function"].endswith("@app")
    assert "changed since the run" in report.warnings("symbols")[0]


def test_since_and_flat_keep_the_counts():
    record("-g")
    report = Report(RECORDING)
    Path("all.json").write_text(report.text("--format", "json"))
    assert hot_of(json.loads(report.text("--format", "json", "--since", "all.json")))["total"] == 0
    flat = json.loads(report.text("--format", "json", "--flat"))
    assert [hot_of(region) for region in flat["regions"]] == [hot_of(region) for region in report["regions"]]


def test_folded_stacks_have_the_path_and_then_the_function():
    record("-g")
    report = Report(RECORDING)
    lines = [line.rsplit(" ", 1) for line in report.text("--format", "folded").splitlines()]
    stacks = dict(lines)
    assert int(stacks[r"all\x3Bof it;heavy;mix"]) == hot_of(report.region("heavy"))["functions"][0]["count"]
    assert sum(int(count) for _, count in lines) == hot_of(report)["total"]
    by_branches = report.text("--format", "folded", "--sort", "branches")
    assert abs(int(re.search(r";light;plain (\d+)", by_branches)[1]) - ROUNDS) <= 2


def test_flamegraph_draws_the_folded_stacks():
    need(FLAMEGRAPH.exists(), "flamegraph.pl, of libdevel-nytprof-perl")
    record("-g")
    report = Report(RECORDING)
    result = succeed("perl", FLAMEGRAPH, stdin=report.text("--format", "folded"))
    assert result.stderr == ""
    assert f"heavy ({hot_of(report.region('heavy'))['total']:,} samples" in result.stdout


def test_callgrind_annotate_reads_the_callgrind_format():
    record("-g")
    report = Report(RECORDING)
    Path("callgrind.out").write_text(report.text("--format", "callgrind"))
    result = succeed("callgrind_annotate", "--inclusive=yes", "--auto=yes", "callgrind.out")
    heavy = hot_of(report.region("heavy"))
    assert result.stderr == ""
    for count, text in [
        (hot_of(report)["total"], "PROGRAM TOTALS"),
        (heavy["total"], "region all;of it/heavy"),
        (heavy["lines"][0]["count"], "the mixing line"),
    ]:
        assert re.search(rf"^ *{count:,} .*{text}", result.stdout, re.MULTILINE)


@pytest.mark.parametrize("kind", ["folded", "callgrind"])
def test_a_format_of_functions_needs_hot(kind):
    succeed(PERFREGION, "run", build("hot_lines.c"))
    result = run(PERFREGION, "report", "--format", kind)
    assert result.returncode == 2
    assert "run --hot" in result.stderr


def test_a_damaged_hot_file_is_told_and_the_rest_is_kept():
    record("-g")
    (RECORDING / "more.hot").write_text("perfregion hot\nevents\texact\tinstructions\ncount\t0\t7\tzz\t1\n")
    report = Report(RECORDING)
    assert "more.hot" in report.warnings("damaged")[0]
    assert hot_of(report.region("heavy"))["total"] > ROUNDS


def test_time_in_the_kernel_is_told_and_blamed_on_no_line():
    need("software" in countable(), "software events")
    program = build("hot_kernel.cpp", "-g")
    sampled = (PERFREGION, "run", "--hot-event", "cpu-clock", "-e", "task-clock")
    succeed(*sampled, "-o", "before", program, 0)
    table = " ".join(succeed(*sampled, "-o", "after", program, 30000).stderr.split())
    assert re.search(r'Samples cover only [\d.]+% of "io"\. .* in the kernel', table)
    functions = [entry["function"] for entry in Report("after").region("io")["hot"]["cpu-clock"]["functions"]]
    assert len([name for name in functions if name.startswith("lambda at hot_kernel.cpp:")]) == 2
    (region,) = json.loads(succeed(PERFREGION, "diff", "before", "after", "--format", "json").stdout)[
        "regions"
    ]
    changes = region.get("hot", {}).get("cpu-clock", {}).get("functions", [])
    assert (
        sum(change["new"] - change["old"] for change in changes)
        < region["counts"]["task-clock"]["difference"] / 2
    )
