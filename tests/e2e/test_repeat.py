"""--repeat and --passes."""

import csv
import os
import signal
import statistics
from pathlib import Path

import pytest
from harness import PERFREGION, build, finish, run, start
from machines import RECORDING, host, model, with_report

HOST = host()
FIVE_EVENTS = "instructions,cycles,branches,L1-dcache-loads,L1-dcache-stores"


def command(*options, program, machine=HOST, events=None):
    words = machine.command(*program, events=events)
    at = words.index("run") + 1
    return [*words[:at], *options, *words[at:]]


def runs_of(*lines, options=(), status=0, **more):
    """Each line is one run's work."""
    Path("work").write_text("\n".join(lines) + "\n")
    program = [build("reads_units.c"), "work"]
    return with_report(run(*command(*options, program=program, **more), stdin=None), status)


def test_repeats_give_the_mean_and_the_spread():
    result = runs_of("10 10", "20 20", "30 60", options=["--repeat", "3"])
    report = result.report
    count = report.count("work", "page-faults")
    assert (report["repeat"], report.region("work")["calls"]) == (3, 2)
    assert (count["value"], count["runs"], count["min"], count["max"]) == (50, [20, 40, 90], 10, 60)
    assert count["spread"] == pytest.approx(statistics.stdev([20, 40, 90]))
    assert report.region("work")["metrics"]["page-faults_per_op"] == 25
    assert not report.warnings("calls-differ")
    assert "72.1%" in report.text("--all")  # on a screen, a column for time off the CPU may take its place
    assert "mean of 3 runs" in result.stderr
    assert "run 2 of 3" not in result.stderr
    rows = list(csv.DictReader(report.text("--format", "csv").splitlines()))
    assert float(rows[1]["spread"]) == count["spread"]


def test_runs_with_different_calls_get_a_warning():
    report = runs_of("5", "5 5 +8", options=["--repeat", "2"]).report
    assert report.count("extra", "page-faults")["runs"] == [0, 8]
    assert report.region("extra")["metrics"]["page-faults_per_op"] == 8
    assert report.region("work")["metrics"]["page-faults_per_op"] == 5
    assert len(report.warnings("calls-differ")) == 2


def test_a_failing_run_stops_the_rest_and_is_left_out():
    report = runs_of("10", "20", "90 fail", "7", options=["--repeat", "4"], status=3).report
    assert report.count("work", "page-faults")["runs"] == [10, 20]
    assert report["exit"]["code"] == 3
    assert "run 3 of 4 exited with status 3" in report.warnings("stopped")[0]
    assert Path("work").read_text() == "7\n"


def test_an_interruption_stops_the_rest_even_if_the_program_survives_it():
    script = "trap 'exit 0' TERM; echo ready; while :; do sleep 0.05; done"
    process = start(*command("--repeat", "3", program=["sh", "-c", script]))
    assert process.stdout.readline() == "ready\n"
    process.terminate()
    result = with_report(finish(process), -signal.SIGTERM)
    assert "run 1 of 3 was interrupted" in result.report.warnings("stopped")[0]


def test_a_signal_in_one_run_is_not_blocked_in_the_next():
    script = "import os, signal as s; print(s.pthread_sigmask(0, [])); os.kill(os.getppid(), s.SIGWINCH)"
    result = run(*command("--repeat", "2", program=["/usr/bin/python3", "-c", script]))
    assert result.stdout == "set()\nset()\n"


def test_input_is_rewound_or_gets_a_warning():
    words = command("--repeat", "2", program=[build("reads_units.c")])
    Path("input").write_text("9 4")
    with open("input") as file:
        os.lseek(file.fileno(), 2, os.SEEK_SET)
        report = with_report(finish(start(*words, stdin=file), None)).report
    assert (report.count("work", "page-faults")["runs"], report.warnings("stdin")) == ([4, 4], [])
    assert with_report(run(*words, stdin="4")).report.warnings("stdin")


def test_all_runs_rotate_and_the_users_files_stay():
    runs_of("1", "2", "3", options=["--repeat", "3"])
    second, third = sorted(RECORDING.glob("run-*"))
    (second / "notes").write_text("mine")
    runs_of("4")
    old = Path(f"{RECORDING}.old")
    assert '"runs":[1,2,3]' in run(PERFREGION, "report", old, "--format", "json").stdout
    assert not third.exists()
    runs_of("5")
    assert not list(old.glob("run-*"))
    assert [path.name for path in second.iterdir()] == ["notes"]


def test_passes_give_exact_counts_by_rdpmc():
    machine = model("rdpmc", "--counters", "2")
    options = ["--passes", "--repeat", "2"]
    report = runs_of(*["10"] * 3, *["30"] * 3, options=options, machine=machine, events=FIVE_EVENTS).report
    region = report.region("work")
    assert (report["passes"], report["repeat"], report["mode"]) == (3, 2, "rdpmc")
    assert {count["status"] for count in region["counts"].values()} == {"measured"}
    assert region["counts"]["instructions"]["runs"] == pytest.approx([1000, 3000], abs=4)
    assert region["counts"]["branches"]["runs"] == pytest.approx([480, 1440], abs=2)
    assert region["counts"]["L1-dcache-stores"]["runs"] == pytest.approx([10, 30], abs=2)
    assert not report.warnings("calls-differ")


def test_the_events_of_a_pass_that_failed_are_not_counted():
    machine = model("rdpmc", "--counters", "2")
    lines = ("10", "10 10", "fail")
    report = runs_of(*lines, options=["--passes"], status=3, machine=machine, events=FIVE_EVENTS).report
    assert report.count("work", "L1-dcache-stores")["status"] == "not-counted"
    assert "from 1 to 2 calls" in report.warnings("calls-differ")[0]
    assert "pass 3 of 3 exited" in report.warnings("stopped")[0]
