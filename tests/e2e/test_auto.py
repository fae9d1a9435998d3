"""--auto: what it picks, that it runs the program twice, and that its command does the same again."""

import json
import platform
import re
import shutil
import signal
from pathlib import Path

import pytest
from harness import PERFREGION, PROGRAMS, ROOT, build, countable, need, run, succeed
from jobs import as_rank
from reports import Report

RECORDING = "perfregion-out"
ROUNDS = 40
BATCHES = 50
with_loops = pytest.mark.skipif(platform.machine() != "x86_64", reason="loops are probed on x86-64")


@pytest.fixture(autouse=True)
def _samples():
    need("software" in countable(), "perf_event_open")


def auto(*arguments, **options):
    return succeed(PERFREGION, "run", "--auto", *arguments, **options)


def calls(recording=RECORDING):
    counts = {}
    for region in Report(recording)["regions"]:
        counts[region["name"]] = counts.get(region["name"], 0) + region["calls"]
    return counts


def hot_lines(source):
    lines = (PROGRAMS / source).read_text().splitlines()
    return [number for number, line in enumerate(lines, 1) if line.endswith("// hot")]


def paste(result):
    """Runs the printed command as a shell would, without the first one's variables."""
    command = result.stderr.partition("To repeat the second run:\n")[2]
    assert command.startswith("  perfregion run ")
    return succeed("sh", "-c", f'PATH="{PERFREGION.parent}:$PATH"\n{command}')


@with_loops
def test_three_inlined_loops_of_main():
    result = auto(build("auto/three_loops.c", "-g"))
    loops = {f"loop:three_loops.c:{line}": ROUNDS for line in hot_lines("auto/three_loops.c")}
    assert len(loops) == 3
    assert calls() == {"main": 1, **loops}
    assert all(re.search(rf"%  {name}\n", result.stderr) for name in loops)
    assert paste(result).stdout * 2 == result.stdout
    assert calls() == {"main": 1, **loops}


@with_loops
def test_a_stripped_program_goes_by_addresses():
    succeed("strip", "-o", "app", build("auto/three_loops.c", "-g"))
    auto("./app")
    assert sorted(calls().values()) == [1, ROUNDS, ROUNDS, ROUNDS]
    assert all(re.fullmatch(r"(loop:)?0x\w+@app", name) for name in calls())


@with_loops
def test_namesakes_are_told_apart():
    for folder in ("one", "two"):
        Path(folder).mkdir()
        shutil.copy(PROGRAMS / "auto/namesakes.c", folder)
    succeed("gcc", "-O2", "-g", "-DFIRST", "-c", "one/namesakes.c")
    succeed("gcc", "-O2", "-g", "namesakes.o", "two/namesakes.c", "-o", "app")
    auto("./app")
    assert calls() == {"stir": 1} | {f"loop:one/namesakes.c:{n}": 1 for n in hot_lines("auto/namesakes.c")}


@with_loops
@pytest.mark.parametrize("kind", ["counted", "strings"])
def test_short_runs_whose_entries_get_no_samples(kind):
    auto(build("auto/chains.c", "-g"), kind)
    assert calls()["batch"] == ROUNDS
    assert max(calls().values()) == ROUNDS


def test_a_short_function_is_measured_through_its_caller_in_all_threads_and_processes():
    program = build("auto/short_calls.c")
    result = auto("sh", "-c", 'echo "it\'s" >> runs\n"$0" 2; "$0" 1', program)
    assert calls() == {"batch": 3 * BATCHES}
    assert "tiny: its calls seem too short; see batch\n" in result.stderr
    assert Path("runs").read_text() == "it's\n" * 2
    paste(result)
    assert calls() == {"batch": 3 * BATCHES}
    assert Path("runs").read_text() == "it's\n" * 3


def test_a_library():
    shutil.copy(
        build("auto/short_calls.c", "-DNO_MAIN", "-shared", "-fPIC", "-Wl,-Bsymbolic"), "libkernel.so"
    )
    source = PROGRAMS / "auto/short_calls.c"
    succeed(
        "gcc", "-O2", "-DNO_KERNEL", f"-I{ROOT}/markers", source, "-L.", "-lkernel", "-pthread", "-o", "app"
    )
    result = auto("./app", env={"LD_LIBRARY_PATH": Path.cwd()})
    assert calls() == {"batch": BATCHES}
    assert "-f batch@libkernel " in result.stderr


def test_markers_and_the_users_own_patterns_stay():
    result = auto(build("auto/short_calls.c", "-DMARKED"), env={"PERFREGION_FUNCTION": "work"})
    paths = {("work",), ("work", "marked"), ("work", "marked", "batch")}
    assert Report(RECORDING).paths == paths
    paste(result)
    assert Report(RECORDING).paths == paths


def test_the_other_options_are_the_second_runs():
    options = ["-e", "page-faults", "-f", "main", "--repeat", "2", "-o", "out", "--report", "report.json"]
    succeed(PERFREGION, "run", "-o", "out", "true")
    result = auto(*options, build("auto/short_calls.c"))
    report = json.loads(Path("report.json").read_text())
    assert len(result.stdout.split()) == 3
    assert calls("out") == {"main": 1, "batch": BATCHES}
    assert [event["name"] for event in report["events"]] == ["time", "page-faults"]
    assert not report.get("hot")
    assert " ".join(options) in result.stderr
    assert Report("out.old")["command"] == ["true"]


def test_json_on_standard_error_stays_json_and_quiet_leaves_the_command():
    assert json.loads(auto("--format", "json", "true").stderr)["command"] == ["true"]
    assert auto("-q", "true").stderr == "To repeat the second run:\n  perfregion run --hot -q true\n"


def test_too_short_a_program():
    assert "Give the program more work" in auto("true").stderr


def test_a_static_program_gets_its_hot_functions():
    result = auto(build("auto/short_calls.c", "-static"))
    assert "tiny: it is in a static program\n" in result.stderr
    (hot,) = Report(RECORDING)["hot"].values()
    assert "tiny" in [entry["function"] for entry in hot["functions"]]


def test_standard_input():
    Path("input").write_text("line\n")
    assert succeed("sh", "-c", '"$0" run --auto cat < input', PERFREGION).stdout == "line\n" * 2
    assert not Report(RECORDING).warnings("stdin")
    assert auto("cat", stdin="line\n").stdout == "line\n"
    assert Report(RECORDING).warnings("stdin")


@pytest.mark.parametrize(
    ("ending", "status", "words"),
    [("exit 3", 3, "exited with status 3"), ("kill -TERM $$", -signal.SIGTERM, "was killed by signal 15")],
)
def test_a_first_run_that_fails_is_the_last(ending, status, words):
    result = run(PERFREGION, "run", "--auto", "sh", "-c", f"echo ran; {ending}")
    assert (result.returncode, result.stdout) == (status, "ran\n")
    (warning,) = Report(RECORDING).warnings("stopped")
    assert words in warning


def test_the_status_is_the_second_runs():
    assert run(PERFREGION, "run", "--auto", "sh", "-c", "test -e ran && exit 4; touch ran").returncode == 4


@pytest.mark.parametrize(
    ("start", "options", "words"),
    [
        ([], ["-e", "no-such-event"], "no-such-event"),
        ([], ["--interval", "1s"], "cannot go with --auto"),
        ([], ["--cache", "host"], "add --mode simulate"),
        (as_rank(0, 2), [], "perfregion run --auto mpirun"),
    ],
)
def test_refusals_come_before_any_run(start, options, words):
    result = run(*start, PERFREGION, "run", "--auto", *options, "echo", "ran")
    assert (result.returncode, result.stdout) == (125, "")
    assert words in result.stderr


@with_loops
def test_the_second_run_may_be_simulated():
    need(shutil.which("valgrind"), "valgrind")
    program = build("auto/three_loops.c", "-g")
    # Less work for the simulator.
    auto("--mode", "simulate", "sh", "-c", 'test -e ran && exec "$0" 1000; touch ran; "$0"', program)
    assert Report(RECORDING)["mode"] == "simulate"
    assert sorted(calls().values()) == [1, ROUNDS, ROUNDS, ROUNDS]


def test_other_messages_point_to_it():
    assert "--auto" in succeed(PERFREGION, "run", "true").stderr
    assert "let --auto pick the" in succeed(PERFREGION, "run", "--hot", build("auto/short_calls.c")).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ["/usr/bin/sqlite3", ":memory:", f".read {ROOT}/bench/query.sql"],
        ["/usr/bin/xz", "-kf", "data"],
        ["/usr/bin/python3", ROOT / "bench/objects.py", "1"],
    ],
    ids=["sqlite3", "xz", "python3"],
)
def test_real_programs(command):
    need(shutil.which(command[0]), command[0])
    Path("data").write_bytes(PERFREGION.read_bytes()[:4_000_000])
    result = auto(*command)
    assert result.stdout == succeed(*command).stdout * 2
    report = Report(RECORDING)
    assert report.warnings("refused") + report.warnings("no-match") == []
    for share, reason in re.findall(r"([\d.]+)%  \S+: (.*)", result.stderr):
        assert float(share) < 10 or reason.rpartition("; see ")[2] in calls()
    outermost = [region for region in report["regions"] if len(region["path"]) == 1]
    whole = report["program"]["counts"]["time"]["value"]
    assert sum(region["counts"]["time"]["value"] for region in outermost) > 0.8 * whole
