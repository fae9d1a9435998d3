"""The first screen, --flat, elapsed time, and where a report goes."""

import json
import re
from pathlib import Path

import pytest
from harness import PERFREGION, build, finish, run, start, succeed
from jobs import RUN, job, one_by_one
from machines import RECORDING, host
from reports import Report

HOST = host()
ROUTINES = 60
SHARED = sum(range(1, ROUTINES + 1)) + ROUTINES


@pytest.fixture
def large():
    return HOST.profile(build("routines.c"), ROUTINES, 10, settings={"function": "shared"}).report


def parsed(report, *options):
    return json.loads(report.text("--format", "json", *options))


def rows_of(table):
    return table.split("---\n")[1].split("\n\n")[0].splitlines()


def test_a_large_report_fits_a_screen_with_the_costliest_first(large):
    table = large.text("--sort", "page-faults")
    *rows, rest = rows_of(table)
    assert len(table.splitlines()) <= 60
    assert 25 <= len(rows) <= 40
    assert [row.split()[0] for row in rows[:3]] == ["routine", "shared", "routine"]
    assert rows[0].startswith(f"routine {ROUTINES - 1} ")
    hidden = len(large["regions"]) - sum(not row.startswith("(program)") for row in rows)
    assert re.match(rf"{hidden} more regions: [\d,]+ calls, [\d,]+ self page-faults. --all", rest)
    assert re.search(r"\nregion +calls +total +self +mean +median +p99", large.text())


def test_all_has_every_region_and_the_data_keep_their_order(large):
    assert len(rows_of(large.text("--all"))) == len(large["regions"]) + 1
    assert [region["name"] for region in large["regions"][:2]] == ["routine 0", "leaf 0"]


def test_top_shows_as_many_as_it_is_asked_for(large):
    assert len(rows_of(large.text("--flat", "--top", "70"))) == 70 + 1


def test_flat_sums_a_name_and_counts_its_nested_calls_once(large):
    regions = {region["name"]: region for region in parsed(large, "--flat", "--per-thread")["regions"]}
    assert len(regions) == ROUTINES + 10 + 2
    for shared in (regions["shared"], *regions["shared"]["per_thread"]):
        faults = shared["counts"]["page-faults"]
        assert (shared["calls"], faults["value"], faults["self"]) == (2 * ROUTINES, SHARED, SHARED)
    assert regions["shared"]["path"] == ["shared"]
    assert regions["again"]["counts"]["page-faults"]["self"] == 0
    leaf = regions["leaf 3"]["counts"]["page-faults"]
    assert (leaf["value"], leaf["median"], leaf["p99"]) == (ROUTINES, 1, 1)


def test_a_saved_report_flattens_as_its_recording_does(large):
    Path("saved.json").write_text(large.text("--format", "json"))
    result = json.loads(
        succeed(PERFREGION, "diff", "saved.json", RECORDING, "--flat", "--format", "json").stdout
    )
    assert len(result["regions"]) == ROUTINES + 10 + 2
    assert {region["counts"]["page-faults"]["verdict"] for region in result["regions"]} == {"same"}
    assert parsed(large, "--flat", "--since", "saved.json")["regions"] == []


def test_p99_is_of_the_slow_calls():
    units = " ".join(["1"] * 97 + ["12"] * 3)
    succeed(*HOST.command(build("reads_units.c")), stdin=units)
    (region,) = Report(RECORDING)["regions"]
    assert [region["counts"]["page-faults"][key] for key in ("median", "p99")] == [1, 12]


def test_elapsed_is_the_longest_rank_and_is_a_metric():
    one_by_one([0, 1], 2, *RUN, *job())
    report = Report(RECORDING)
    metrics = ("--metric", "e=elapsed", "--metric", "n=10*ranks+threads")
    for options in ([], ["--flat"]):
        work = parsed(report, "--per-thread", *metrics, *options)["regions"][0]
        times = [thread["counts"]["time"]["value"] for thread in work["per_thread"]]
        assert (work["elapsed_ns"], work["metrics"]["e"], work["metrics"]["n"]) == (
            max(times),
            max(times),
            22,
        )
        assert work["over_ranks"]["counts"]["time"]["min"] == min(times)
    assert " elapsed " in report.text()


def launch(*options):
    command = HOST.command(build("ranked.c"))
    return run(*command[:2], *options, *command[2:])


def test_run_selects_and_writes_to_a_file():
    result = launch("--report", "top.json", "--flat", "--sort", "faults", "--top", "2")
    assert (result.returncode, result.stderr) == (0, "")
    assert [region["path"] for region in json.loads(Path("top.json").read_text())["regions"]] == [
        ["query"],
        ["probe"],
    ]
    assert "\nquery " in launch("--report", "-").stdout


def test_quiet_still_records():
    assert launch("--quiet").stderr == ""
    assert Report(RECORDING).region("scan")["calls"] == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--report", "absent/r.txt"], "No such file"),
        (["--report", "."], "directory"),
        (["--sort", "slef"], "self"),
        (["--sort", "branches"], "this run has"),
    ],
)
def test_a_report_that_would_fail_is_refused_before_the_program_starts(options, message):
    result = launch(*options)
    assert (result.returncode, RECORDING.exists()) == (125, False)
    assert message in result.stderr


def test_watch_follows_a_server_to_its_end():
    server = start(*HOST.command(build("queries.c")))

    def ask(query):
        print(query, file=server.stdin, flush=True)
        assert server.stdout.readline() == "done\n"

    ask("first 1 1")
    watcher = start(PERFREGION, "report", RECORDING, "--watch")
    assert any("first" in line for line in iter(watcher.stdout.readline, ""))
    ask("second 1 1")
    assert any("second" in line for line in iter(watcher.stdout.readline, ""))
    finish(server)
    result = finish(watcher)
    assert result.returncode == 0
    assert "still running" not in result.stdout.split("perfregion: ")[-1]


def test_a_report_to_a_stream_follows_what_the_program_wrote():
    succeed("sh", "-c", '"$@" > log', "sh", PERFREGION, "run", "--report", "/dev/stdout", "echo", "hello")
    assert Path("log").read_text().startswith("hello\nperfregion: echo")
