"""Both forms of a job, under Open MPI itself."""

import json
from pathlib import Path

import pytest
from harness import LIBRARY, run, succeed
from jobs import RUN, N, check_job, job, mpi_job, mpirun, on_host, ranks_of, reports_in, spread
from machines import RECORDING
from reports import Report


def test_a_launcher_for_each_rank():
    succeed(*mpirun("-np", 4), *RUN, *job(units=3))
    result = succeed(*mpirun("-np", 4), *RUN, *mpi_job())
    assert reports_in(result) == 1
    assert "over 4 ranks" in result.stderr
    check_job(Report(RECORDING), 4)
    check_job(Report("recording.old"), 4, units=3)


def test_one_launcher_around_mpirun():
    result = succeed(*RUN, *mpirun("-np", 4), *mpi_job(2, "fork"))
    assert reports_in(result) == 1
    report = Report(RECORDING)
    assert spread(report) == (N, 2.5 * N + 5 / 4, 4 * N)
    assert report.warnings() == []
    parts = json.loads(report.text("--format", "json", "--per-process"))["regions"][0]["per_process"]
    faults = [(part["rank"], part["counts"]["page-faults"]["value"]) for part in parts]
    assert sorted(faults) == [(0, N), (1, 2 * N), (2, 5), (2, 3 * N), (3, 4 * N)]


def test_bare_preload():
    variables = [f"LD_PRELOAD={LIBRARY}", "PERFREGION_EVENTS=page-faults", f"PERFREGION_OUTPUT={RECORDING}"]
    succeed(*mpirun("-np", 3, *(word for variable in variables for word in ("-x", variable))), *job())
    check_job(Report(RECORDING), 3)


def test_the_first_rank_to_fail_gives_the_job_its_status():
    first, second = (["-np", 1, *RUN, "sh", "-c", script] for script in ("exit 3", "sleep 0.4; exit 5"))
    result = run(*mpirun(), *first, ":", *second)
    assert (result.returncode, reports_in(result)) == (3, 1)


def test_two_jobs_under_one_launcher_are_not_passed_off_as_one():
    script = '"$@" && "$@"'
    succeed(*RUN, "sh", "-c", script, "sh", *mpirun("-np", 2), *job())
    report = Report(RECORDING)
    assert spread(report) == (2 * N, 3 * N, 4 * N)
    assert [message[:10] for message in report.warnings("mixed")] == ["2 jobs ran"]


def test_a_rank_crashes_and_mpirun_kills_the_rest():
    result = run(*mpirun("-np", 3), *RUN, *mpi_job(2, "crash"))
    assert result.returncode != 0
    assert reports_in(result) <= 1
    report = Report(RECORDING)
    assert report["exit"]["signal"] == 11
    assert "rank 2 died of signal 11 (SIGSEGV)" in report.warnings("rank-failed")
    assert spread(report) == (N, 2 * N, 3 * N)


@pytest.mark.parametrize(
    ("options", "env"),
    [
        (["-x", "MINE=kept"], {}),
        ([], {"OMPI_MCA_mca_base_env_list": "MINE=kept"}),
    ],
    ids=["x", "list"],
)
def test_our_variables_reach_other_hosts_beside_the_users(options, env):
    agent = Path("agent").resolve()  # stands in for ssh, which passes on no variable
    prefix = " ".join(f"'{word}'" for word in on_host("HOST")[:-1])
    agent.write_text(f'#!/bin/sh\nhost=$1; shift\nexec env -i PATH="$PATH" {prefix} "$host" sh -c "$*"\n')
    agent.chmod(0o755)
    hosts = ["--mca", "plm_rsh_agent", agent, "--mca", "plm_rsh_no_tree_spawn", 1, "--leave-session-attached"]
    hosts += ["--mca", "rtc", "^hwloc", "--host", "localhost:1,far:2", "-np", 3]
    program = ["sh", "-c", 'echo $MINE; exec "$@"', "sh", *job()]
    result = succeed(*RUN, *mpirun(*hosts, *options), *program, env=env)
    assert result.stdout.split() == ["kept"] * 3
    report = Report(RECORDING)
    check_job(report, 3)
    assert [rank["host"] == "far" for rank in report["ranks"]] == [False, True, True]


def test_a_list_of_variables_in_a_file_is_left_alone(tmp_path):
    (tmp_path / ".openmpi").mkdir()
    (tmp_path / ".openmpi/mca-params.conf").write_text("mca_base_env_list = MINE=kept\n")
    result = succeed(*RUN, *mpirun("-np", 1), "printenv", "MINE", env={"HOME": tmp_path})
    assert result.stdout == "kept\n"


@pytest.mark.slow
def test_repeats_around_a_job():
    succeed(*RUN, "--repeat", 2, *mpirun("-np", 2), *mpi_job())
    report = Report(RECORDING)
    assert (ranks_of(report), report["repeat"], spread(report)) == ([0, 1], 2, (N, 1.5 * N, 2 * N))
    assert report.count("work", "page-faults")["runs"] == [3 * N, 3 * N]
    assert len(report.warnings("first-run")) == 1


@pytest.mark.slow
def test_ranks_that_all_fail_are_reported_once():
    result = run(*mpirun("-np", 4), *RUN, "sh", "-c", '"$@"; exit 3', "sh", *mpi_job())
    assert (result.returncode, reports_in(result)) == (3, 1)
    assert "ranks 0-3 exited with status 3" in result.stderr
