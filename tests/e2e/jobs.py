"""Parallel jobs: real ones under Open MPI, and ranks that are only variables. job.c does the known work."""

import functools
import shutil
import sys

import pytest
from harness import PERFREGION, build, countable, need, run, succeed
from machines import RECORDING

N = 10
RUN = [PERFREGION, "run", "-e", "page-faults", "-o", RECORDING]
VARIABLES = {
    "ompi": ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    "pmi": ("PMI_RANK", "PMI_SIZE"),
    "slurm": ("SLURM_PROCID", "SLURM_NTASKS"),
}


def job(*arguments, units=N, flags=()):
    need("software" in countable(), "perf_event_open: sysctl kernel.perf_event_paranoid=2")
    return [build("job.c", *flags), units, *arguments]


def mpi_job(*arguments):
    need("software" in countable(), "perf_event_open: sysctl kernel.perf_event_paranoid=2")
    return [build("job.c", "-DWITH_MPI", compiler="mpicc"), N, *arguments]


def mpirun(*options):
    need(shutil.which("mpirun") and "Open MPI" in run("mpirun", "--version").stdout, "Open MPI")
    local = {"pml": "ob1", "btl": "self,vader", "oob_tcp_if_include": "lo", "if_base_do_not_resolve": "1"}
    parameters = [word for name, value in local.items() for word in ("--mca", name, value)]
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", *parameters, *options]


def as_rank(rank, size, family="ompi", **more):
    """A prefix that gives a command a rank."""
    variables = dict(zip(VARIABLES[family], (rank, size), strict=True)) | more
    return ["env", *(f"{name}={value}" for name, value in variables.items())]


@functools.cache
def namespaces():
    for user in ([], ["--map-root-user"]):
        command = ["unshare", *user, "--uts", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
        if (
            shutil.which("unshare")
            and run(*command, "mount", "-t", "tmpfs", "shm", "/dev/shm").returncode == 0
        ):
            return command
    return None


def on_host(name):
    """A prefix that runs a command as if on another host, which shares all files but those in /dev/shm."""
    if not namespaces():
        pytest.skip("needs UTS, mount and PID namespaces")
    rename = "import socket, sys; socket.sethostname(sys.argv[1])"
    script = f'{sys.executable} -S -c "{rename}" "$0" && mount -t tmpfs shm /dev/shm && "$@"'
    return [*namespaces(), "sh", "-c", script, name]


def spread(report, region="work", event="page-faults"):
    over = report.region(region)["over_ranks"]["counts"][event]
    return over["min"], over["mean"], over["max"]


def ranks_of(report):
    return [rank["rank"] for rank in report["ranks"]]


def check_job(report, size, units=N):
    """Asserts that a report is of one whole run of job.c, and of nothing else."""
    assert ranks_of(report) == list(range(size))
    assert report.count("work", "page-faults")["value"] == units * size * (size + 1) // 2
    assert spread(report) == (units, units * (size + 1) / 2, units * size)
    assert report.warnings() == []
    assert (report["exit"], report["running"]) == ({"code": 0, "signal": None}, False)


def reports_in(*results):
    return sum(result.stderr.count(" mode, ") for result in results)


def one_by_one(ranks, size, *command, **variables):
    return [succeed(*as_rank(rank, size, **variables), *command) for rank in ranks]
