"""How each launcher tells a rank and a job: by its variables, and in slow tests by the launcher itself."""

import os
import shutil
from pathlib import Path

import pytest
from downloads import from_conda_forge
from harness import LIBRARY, succeed
from jobs import RUN, N, check_job, job, on_host, ranks_of, reports_in
from machines import RECORDING
from reports import Report

IN_SBATCH = "SLURM_PROCID=0 SLURM_NTASKS=9 SLURM_JOB_ID=7"
IN_SRUN = "SLURM_PROCID={rank} SLURM_STEP_NUM_TASKS={size} SLURM_JOB_ID=7 SLURM_STEP_ID={job}"
PMI = "PMI_RANK={rank} PMI_SIZE={size}"
FLUX = "FLUX_TASK_RANK={rank} FLUX_JOB_SIZE={size}"
JSM = "JSM_NAMESPACE_RANK={rank} JSM_NAMESPACE_SIZE={size} PMIX_RANK={rank}"
SPECTRUM = "OMPI_COMM_WORLD_RANK={rank} OMPI_COMM_WORLD_SIZE={size}"
WITH_A_SIZE = {
    "flux": PMI + " FLUX_JOB_ID=f{job}",
    "flux-without-pmi": FLUX + " FLUX_JOB_ID=f{job}",
    "flux-instances": FLUX + " FLUX_JOB_ID=f1 FLUX_JOB_ID_PATH=/f{job}/f1",
    "flux-started-by-mpirun": FLUX + " FLUX_JOB_ID=f{job} OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=9",
    "intel": PMI + " MPI_LOCALNRANKS=1 I_MPI_HYDRA_UUID=u{job} PALS_APID=a{rank} FLUX_JOB_ID=f{rank}",
    "pals-cray-pmi": PMI + " PALS_RANKID={rank} PALS_APID=a{job}",
    "jsrun": JSM + " PMIX_NAMESPACE={job} LSB_JOBID=7",
    "jsrun-spectrum": f"{JSM} {SPECTRUM}" + " PMIX_NAMESPACE=1 LSB_JOBID={job}",
    "srun-pmix": IN_SRUN + " PMIX_RANK={rank} PMIX_NAMESPACE=slurm.pmix.7.{job}",
    "srun-pals": IN_SRUN + " PALS_RANKID={rank} PALS_APID=7.{job}",
    "srun-pals-pmi": f"{IN_SRUN} {PMI}" + " PMI_JOBID=7 PALS_RANKID={rank} PALS_APID=7.{job}",
}
WITHOUT_A_SIZE = {
    "pals": "PALS_RANKID={rank} PALS_APID=a{job}",
    "pals-pmix": "PALS_RANKID={rank} PALS_APID=a{job} PMIX_RANK={rank} PMIX_NAMESPACE=a{job}",
    "pmix-in-sbatch": IN_SBATCH + " PMIX_RANK={rank} PMIX_NAMESPACE=prterun@{job}",
}
LAUNCHERS = WITH_A_SIZE | WITHOUT_A_SIZE


def launch(launcher, ranks, *command, job_id=1, size=3):
    variables = [LAUNCHERS[launcher].format(rank=rank, size=size, job=job_id).split() for rank in ranks]
    return [succeed("env", *own, *RUN, *command) for own in variables]


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_ranks_join_their_own_job_and_no_other(launcher):
    launch(launcher, [0], *job(units=1))
    launch(launcher, [2, 1, 0], *job(), job_id=2)
    check_job(Report(RECORDING), 3)
    earlier = Report("recording.old")
    assert ranks_of(earlier) == [0]
    assert len(earlier.warnings("missing-ranks")) == (launcher in WITH_A_SIZE)


def test_without_a_size_a_gap_still_shows():
    launch("pals", [0, 3], *job())
    (warning,) = Report(RECORDING).warnings("missing-ranks")
    assert warning.startswith("only 2 of at least 4 ranks recorded, so no figure includes ranks 1-2.")


def test_without_a_size_rank_0_may_be_alone_and_repeat():
    assert reports_in(*launch("pals", [0], "--repeat", 2, *job())) == 1
    assert (Report(RECORDING)["repeat"], Report(RECORDING).warnings("missing-ranks")) == (2, [])


@pytest.mark.parametrize("launcher", [RUN, ["env", f"LD_PRELOAD={LIBRARY}"]], ids=["run", "bare"])
def test_hydras_pmi_port(launcher):
    shutil.copy("/bin/sh", "hydra_pmi_proxy")
    Path("rank").write_text('env PMI_PORT=host$0:1 PMI_ID=$0 MPI_LOCALNRANKS=1 "$@"; exit')
    env = {"PERFREGION_EVENTS": "page-faults", "PERFREGION_OUTPUT": RECORDING}
    # A shell stands between the proxy and the rank.
    proxy = ["./hydra_pmi_proxy", "-c", 'shift 3; sh -c ". ./rank" "$@"; exit', "--control-port"]
    for port, ranks, units in ((1, [0, 1], 1), (2, [2, 1, 0], N)):
        for rank in ranks:
            succeed(*proxy, f"head:{port}", "--pgid", 0, rank, *launcher, *job(units=units), env=env)
    check_job(Report(RECORDING), 3)
    check_job(Report("recording.old"), 2, units=1)


def arguments_given_to(files, *arguments, link="mpirun"):
    """The first file is the launcher."""
    for name in files:
        Path(name).write_text('#!/bin/sh\necho "$@"\n')
        Path(name).chmod(0o755)
    if link not in files:
        Path(link).symlink_to(files[0])
    return succeed(*RUN, f"./{link}", *arguments).stdout


@pytest.mark.parametrize(
    ("link", "files", "is_told"),
    [
        ("mpirun", ["mpirun.openmpi"], True),
        ("mpiexec", ["mpirun-5", "ompi_info-5"], True),
        ("prterun", ["prte"], True),
        ("prun", ["prun", "prte"], False),
        ("prte", ["prte"], False),
        ("mpirun", ["mpirun.mpich", "ompi_info"], False),
        ("mpirun", ["mpiexec.hydra", "ompi_info"], False),
    ],
)
def test_who_is_told_our_variables(link, files, is_told):
    assert ("-x LD_PRELOAD " in arguments_given_to(files, "app", link=link)) == is_told


def test_a_variable_that_the_user_gives_a_value_is_not_named_again():
    given = arguments_given_to(["orterun"], "-x", "LD_PRELOAD=mine.so", "one", ":", "two", ":")
    assert [part.count("LD_PRELOAD") for part in given.split(":")] == [1, 1, 0]


REAL = {
    "hydra": ("mpich", "mpiexec -launcher fork"),
    "hydra-pmi-port": ("mpich", "mpiexec -launcher fork -pmi-port"),
    "intel": ("impi_rt", "mpirun -launcher fork"),
    "open-mpi": ("openmpi", "mpirun --allow-run-as-root --map-by slot:oversubscribe"),
    "prrte": ("openmpi", "prterun --allow-run-as-root --map-by slot:oversubscribe"),
}


def real(launcher):
    package, command = REAL[launcher]
    return ["env", f"PATH={from_conda_forge(package)}/bin:{os.environ['PATH']}"], command.split()


@pytest.mark.slow
@pytest.mark.parametrize("launcher", REAL)
def test_a_real_launcher_in_both_forms(launcher):
    path, command = real(launcher)
    assert reports_in(succeed(*path, *RUN, *command, "-n", 3, *job(units=1))) == 1
    assert reports_in(succeed(*path, *command, "-n", 4, *RUN, *job())) >= 1
    check_job(Report(RECORDING), 4)
    check_job(Report("recording.old"), 3, units=1)


@pytest.mark.slow
@pytest.mark.parametrize("launcher", [name for name in REAL if name != "hydra"])
def test_two_real_jobs_are_not_joined(launcher):
    path, command = real(launcher)
    succeed(*path, *command, "-n", 1, *RUN, *job(), ":", "-n", 1, "true")
    succeed(*path, *command, "-n", 1, "true", ":", "-n", 1, *RUN, *job())
    assert [ranks_of(Report(folder)) for folder in ("recording.old", RECORDING)] == [[0], [1]]


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["open-mpi", "prrte"])
def test_our_variables_reach_other_hosts_under_prrte(launcher):
    path, command = real(launcher)
    agent = Path("agent").resolve()  # stands in for ssh
    prefix = " ".join(f"'{word}'" for word in on_host("far"))
    agent.write_text(f'#!/bin/sh\nshift\nexec env -i PATH="$PATH" HOME="$HOME" {prefix} sh -c "$*"\n')
    agent.chmod(0o755)
    hosts = [
        "--prtemca",
        "plm_ssh_agent",
        agent,
        "--leave-session-attached",
        "--host",
        "localhost:1,127.0.0.2:2",
    ]
    program = ["sh", "-c", 'echo $PERFREGION_MINE; exec "$@"', "sh", *job()]
    options = [*hosts, "-x", "PERFREGION_MINE=kept", "-n", 3]
    result = succeed(*path, *RUN, *command, *options, *program, env={"PERFREGION_MINE": "replaced"})
    assert result.stdout.split() == ["kept"] * 3
    report = Report(RECORDING)
    check_job(report, 3)
    assert [rank["host"] == "far" for rank in report["ranks"]] == [False, True, True]
