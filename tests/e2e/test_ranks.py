"""How ranks find their job's recording, whenever and wherever they start."""

import csv
import io
import json
import os
import signal
from pathlib import Path

import pytest
from harness import LIBRARY, PERFREGION, finish, run, start, succeed
from jobs import RUN, VARIABLES, N, as_rank, check_job, job, on_host, one_by_one, ranks_of, reports_in, spread
from machines import RECORDING
from reports import Report

BARE = ["env", f"LD_PRELOAD={LIBRARY}", "PERFREGION_EVENTS=page-faults", f"PERFREGION_OUTPUT={RECORDING}"]


def together(size, *command, **variables):
    started = [start(*as_rank(rank, size, **variables), *command) for rank in range(size)]
    results = [finish(process) for process in started]
    assert [result.returncode for result in results] == [0] * size, results
    return results


@pytest.mark.parametrize("family", VARIABLES)
def test_ranks_that_never_overlap(family):
    results = one_by_one([2, 0, 1], 3, *RUN, *job(), family=family)
    assert [reports_in(result) for result in results] == [0, 0, 1]
    assert "perfregion report" in results[0].stderr
    report = Report(RECORDING)
    check_job(report, 3)
    assert spread(report, "lonely") == (0, 7 / 3, 7)
    assert report.region("lonely")["over_ranks"]["entered"] == 1
    over = report.region("work")["over_ranks"]["counts"]["page-faults"]
    assert (over["min_rank"], over["max_rank"], over["ranks"], over["status"]) == (0, 2, 3, "measured")
    assert not Path("recording.old").exists()


@pytest.mark.parametrize("launcher", [RUN, BARE], ids=["run", "bare"])
def test_jobs_with_one_id_each_move_the_last_once(launcher):
    for units in (1, 2, 3):
        results = together(8, *launcher, *job(units=units), family="pmi")
        assert reports_in(*results) == (launcher is RUN)
    check_job(Report(RECORDING), 8, units=3)
    check_job(Report("recording.old"), 8, units=2)
    assert [len(os.listdir(folder)) for folder in (RECORDING, "recording.old")] == [2, 2]


@pytest.mark.parametrize(("size", "step"), [(3, 0), (4, 1)], ids=["size", "step"])
def test_a_rank_that_another_job_lacks_is_not_filled_in(size, step):
    one_by_one([0], 4, *RUN, *job(units=1), family="slurm", SLURM_JOB_ID=7, SLURM_STEP_ID=0)
    one_by_one(reversed(range(size)), size, *RUN, *job(), family="slurm", SLURM_JOB_ID=7, SLURM_STEP_ID=step)
    check_job(Report(RECORDING), size)
    earlier = Report("recording.old")
    assert (ranks_of(earlier), earlier["exit"]["code"]) == ([0], None)
    (warning,) = earlier.warnings("missing-ranks")
    assert "only 1 of 4 ranks" in warning
    assert "ranks 1-3" in warning


def test_an_overtaken_job_ends_in_the_old_folder():
    slow = start(*as_rank(0, 3, PMIX_NAMESPACE="a"), *RUN, *job(0, "wait"))
    assert slow.stdout.readline() == "waiting\n"
    one_by_one([1], 3, *RUN, *job(), PMIX_NAMESPACE="a")
    one_by_one([0, 1], 2, *RUN, *job(units=1), PMIX_NAMESPACE="b")
    one_by_one([2], 3, *RUN, *job(), PMIX_NAMESPACE="a")
    assert reports_in(finish(slow)) == 1
    check_job(Report(RECORDING), 2, units=1)
    earlier = Report("recording.old")
    assert (spread(earlier), len(earlier.warnings("moved"))) == ((N, 2 * N, 3 * N), 1)


def test_a_plain_run_and_a_job_replace_each_other():
    Path(RECORDING).mkdir()
    succeed(*RUN, *job(units=1))
    (RECORDING / "notes").write_text("mine")
    one_by_one([0, 1], 2, *RUN, *job())
    assert Report("recording.old").count("work", "page-faults")["value"] == 1
    succeed(*RUN, *job(units=2))
    check_job(Report("recording.old"), 2)
    succeed(*RUN, *job())
    assert not list(Path().glob("*/ranks-*"))
    assert (RECORDING / "notes").read_text() == "mine"


def test_a_folder_that_is_no_recording_is_refused():
    RECORDING.mkdir()
    (RECORDING / "thesis").write_text("mine")
    result = run(*as_rank(1, 2), *RUN, *job())
    assert (result.returncode, os.listdir(RECORDING)) == (125, ["thesis"])
    assert "is not a recording" in result.stderr


@pytest.mark.parametrize(
    "prefix",
    [
        as_rank(0, 8, "slurm", SLURM_JOB_ID=7),
        as_rank(0, 8, "slurm", SLURM_JOB_ID=7, SLURM_TASK_PID=99),
        as_rank(0, 1),
    ],
    ids=["like-rank-0", "sbatch", "single"],
)
def test_a_launcher_without_peers_reports_as_always(prefix):
    result = succeed(*prefix, *RUN, *job())
    assert reports_in(result) == 1
    assert "rank" not in result.stderr.partition("\n")[2]
    report = Report(RECORDING)
    assert (report.count("work", "page-faults")["value"], report["exit"]["code"]) == (N, 0)
    succeed(*prefix, *RUN, "--repeat", 2, *job())
    assert (Report(RECORDING)["repeat"], Report(RECORDING).warnings("missing-ranks")) == (2, [])


def test_a_batch_script_around_a_job_is_no_rank():
    ranks = "; ".join(" ".join([*as_rank(rank, 2), '"$@"']) for rank in range(2))
    batch = as_rank(0, 8, "slurm", SLURM_JOB_ID=7)
    assert reports_in(succeed(*batch, *RUN, "sh", "-c", f'"$@"; {ranks}', "sh", *job())) == 1
    report = Report(RECORDING)
    assert [process["rank"] for process in report["processes"]] == [None, 0, 1]
    assert (spread(report), report.warnings()) == ((N, 1.5 * N, 2 * N), [])


@pytest.mark.parametrize(
    ("rank", "size"),
    [("-1", 4), ("1x", 4), ("4", 4), ("", 4), ("../x", 4), (2**32 + 1, ""), (1, "many"), (0, 0)],
)
def test_a_bad_value_is_not_a_rank(rank, size):
    assert reports_in(succeed(*as_rank(rank, size), *RUN, "env", "-u", "OMPI_COMM_WORLD_RANK", *job())) == 1
    assert (Report(RECORDING)["ranks"], Report(RECORDING).warnings()) == ([], [])


@pytest.mark.parametrize("option", [["--repeat", 2], ["--passes"], ["--interval", "1s"]])
def test_what_a_rank_cannot_do_alone_is_refused(option):
    result = run(*as_rank(1, 2), *RUN, *option, *job())
    assert (result.returncode, RECORDING.exists()) == (125, False)
    assert "around the job" in result.stderr


def test_static_ranks_are_counted_whole():
    one_by_one([0, 1], 2, *RUN, *job(units=1000, flags=["-static"]))
    report = Report(RECORDING)
    least, _, most = spread(report, "(whole process)")
    assert (least, most - least) == (pytest.approx(1050, abs=50), pytest.approx(1000, abs=20))
    assert (report.region("(whole process)")["calls"], ranks_of(report)) == (2, [0, 1])
    assert report.count("(whole process)", "page-faults")["value"] == least + most


def test_a_child_belongs_to_its_rank_whatever_its_variables():
    one_by_one([0, 1], 2, *RUN, "sh", "-c", '"$@"; OMPI_COMM_WORLD_RANK=0 "$@"', "sh", *job())
    assert spread(Report(RECORDING)) == (2 * N, 2.5 * N, 3 * N)


def test_ranks_without_a_count_are_not_zeros():
    one_by_one([0, 1], 4, *RUN, *job())
    one_by_one([2], 4, *RUN, "true")
    assert run(*as_rank(3, 4), *RUN, *job(3, "die-inside")).returncode == -signal.SIGKILL
    report = Report(RECORDING)
    assert (ranks_of(report), spread(report)) == ([0, 1, 3], (N, 7 * N / 3, 4 * N))
    lonely = report.region("lonely")["over_ranks"]["counts"]["page-faults"]
    assert [lonely[key] for key in ("status", "ranks", "min", "mean")] == ["partial", 2, 0, 3.5]
    assert "(2 of 3 ranks)" in report.text()
    assert [warning[:21] for warning in report.warnings()] == [
        "rank 2 left no counts",
        "rank 3 died of signal",
    ]


def test_a_killed_launcher_loses_nothing():
    one_by_one([0], 2, *RUN, *job())
    launcher = start(*as_rank(1, 2), *RUN, *job(1, "wait"))
    assert launcher.stdout.readline() == "waiting\n"
    assert Report(RECORDING)["running"]
    os.killpg(launcher.pid, signal.SIGKILL)
    finish(launcher)
    report = Report(RECORDING)
    assert (spread(report), report["exit"]["code"]) == ((N, 1.5 * N, 2 * N), None)
    assert report.warnings("rank-failed")[0].startswith("rank 1 left no exit status")


def test_ranks_missing_around_a_job_and_a_huge_size():
    succeed(*RUN, *as_rank(1, 2**31 - 1), *job())
    (warning,) = Report(RECORDING).warnings("missing-ranks")
    assert "ranks 0, 2-2147483646" in warning
    assert "mpirun ... perfregion run" in warning


@pytest.mark.slow
def test_a_turn_whose_holder_was_killed_does_not_stop_the_job():
    one_by_one([0, 1], 2, *RUN, *job(units=1))
    (RECORDING / "manifest-turn-0.perfregion-tmp").touch()
    assert reports_in(*together(4, *RUN, *job())) == 1
    check_job(Report(RECORDING), 4)
    check_job(Report("recording.old"), 2, units=1)
    assert len(os.listdir(RECORDING)) == 2


def test_a_job_moves_out_of_a_mount_point():
    RECORDING.mkdir()
    jobs = "; ".join(" ".join([*as_rank(rank, 2), f'"$@" {units}']) for units in (1, N) for rank in range(2))
    script = f"mount -t tmpfs volume {RECORDING} && {jobs}; cp -r {RECORDING} copy"
    succeed(*on_host("box"), "sh", "-c", script, "sh", *RUN, job()[0])
    check_job(Report("copy"), 2)
    check_job(Report("recording.old"), 2, units=1)
    assert len(os.listdir("copy")) == 2


def test_hosts_with_equal_pids_and_awkward_names():
    hosts = ["=cmd,<b>", 'far"\x1b']
    for rank, host in enumerate(hosts):
        succeed(*on_host(host), *as_rank(rank, 2), *RUN, "--series", *job())
    report = Report(RECORDING)
    check_job(report, 2)
    assert [process["host"] for process in report["processes"]] == hosts
    assert len({process["process"] for process in report["processes"]}) == 1
    assert [call["rank"] for call in report.region("work")["series"]] == [0, 1]

    table = report.text("--per-process", "--per-thread")
    assert "2 ranks on 2 hosts" in table
    assert 'rank 1 on far"\\x1B: process' in table
    assert "\x1b" not in table
    rows = list(csv.DictReader(io.StringIO(report.text("--format", "csv", "--per-process"))))
    total, first, _ = (row for row in rows if (row["name"], row["event"]) == ("work", "page-faults"))
    assert [total[key] for key in ("ranks", "rank_min", "rank_mean", "rank_max")] == ["2", "10", "15", "20"]
    assert [first[key] for key in ("rank", "host", "value", "rank_min")] == ["0", "'=cmd,<b>", "10", ""]
    page = report.text("--format", "html")
    assert "Over 2 ranks" in page
    assert "=cmd,&#60;b&#62;" in page
    assert "cmd,<b>" not in page
    events = json.loads(report.text("--format", "perfetto"))["traceEvents"]
    tracks = {event["pid"]: event["args"]["name"] for event in events if event["name"] == "process_name"}
    faults = {
        tracks[event["pid"]]: event["args"]["page-faults"] for event in events if event["name"] == "work"
    }
    assert faults == {f"rank {rank} on {host}: job": (rank + 1) * N for rank, host in enumerate(hosts)}

    Path("saved.json").write_text(report.text("--format", "json"))
    assert "repeat among these ranks" in run(PERFREGION, "report", RECORDING, "--since", "saved.json").stderr


@pytest.mark.parametrize(
    ("launcher", "kind"), [(RUN, "missing-ranks"), (BARE, "unsettled")], ids=["run", "bare"]
)
def test_a_rank_that_still_runs_on_another_host(launcher, kind):
    one_by_one([0], 2, *launcher, *job())
    far = start(*on_host("far"), *as_rank(1, 2), *launcher, *job(1, "wait"))
    assert far.stdout.readline() == "waiting\n"
    report = Report(RECORDING)
    assert ([warning["kind"] for warning in report["warnings"]], report["exit"]["code"]) == ([kind], None)
    assert report.warnings()[0].startswith("rank 1 ")
    finish(far)
    check_job(Report(RECORDING), 2)


def test_a_function_that_only_another_host_hooks_has_matched():
    succeed(*RUN, "-f", "main@job", *on_host("far"), *as_rank(1, 2), *job())
    report = Report(RECORDING)
    assert (report.region("main")["calls"], report.warnings("no-match")) == (1, [])
    assert "matched" not in (RECORDING / "manifest").read_text()
