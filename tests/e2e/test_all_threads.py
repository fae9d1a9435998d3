"""--all-threads: a region counts every thread of its process."""

import json
from pathlib import Path

import pytest
from harness import BUILD, PERFREGION, PROGRAMS, ROOT, build, need, run, succeed
from machines import RECORDING, Machine, hardware, host, model, on
from reports import Report
from sysfs import describe_hybrid

ON = {"PERFREGION_ALL_THREADS": 1}
WORKERS = 4
HOST = host("auto")
# Stacks and barriers take a few more.
FAULTS = 40
INSTRUCTIONS = 20_000


def team(scenario, units=1000):
    return [build("team.c"), scenario, units]


def profile(*program, machine=HOST, env=None, **options):
    return machine.profile(*program, env=ON | (env or {}), **options).report


def simulate(*program, **options):
    need((BUILD / "lib/perfregion").exists(), "valgrind, when the project is built")
    return profile(*program, machine=Machine("host", "simulate"), **options)


def value(report, region="team", event="page-faults"):
    count = report.count(region, event)
    assert count["status"] in ("measured", "simulated")
    return count["value"]


def test_four_threads_that_touch_40000_pages():
    table = succeed(
        PERFREGION, "run", "--all-threads", "-e", "page-faults", "-o", RECORDING, *team("new", 10_000)
    ).stderr
    report = Report(RECORDING)
    assert value(report) == pytest.approx(40_000, rel=0.01)
    assert (report["all_threads"], report["mode"], report.warnings()) == (True, "read", [])
    assert report["program"]["counts"]["page-faults"]["value"] == pytest.approx(40_000, rel=0.01)
    assert report.count("team", "page-faults")["share"] == pytest.approx(1, abs=0.01)
    assert "waiting workers included" in table


def test_without_it_the_warning_points_here():
    report = HOST.profile(*team("new", 10_000)).report
    assert value(report) < FAULTS
    assert report["all_threads"] is False
    assert "--all-threads" in report.warnings("other-threads")[0]


# In "marks" the workers go on while the first thread is inside markers. In "churn" they end while it reads.
@pytest.mark.parametrize("scenario", ["pool", "pool-of-child", "forks", "closes", "marks", "churn"])
def test_each_fault_of_the_process_counts_once(scenario):
    report = profile(*team(scenario), events="task-clock,page-faults")
    assert value(report) == pytest.approx(WORKERS * 1000 + FAULTS / 2, abs=FAULTS / 2)
    assert bool(report.warnings("descriptors-closed")) == (scenario == "closes")
    assert (report["program"] is None) == (scenario == "closes")
    assert not report.warnings("overlap")


@on([hardware("read")])
def test_on_a_pmu(machine):
    report = profile(*team("pool"), machine=machine)
    assert value(report, event="instructions") == pytest.approx(WORKERS * 100_000, rel=0.05)


@pytest.mark.parametrize("scenario", ["new", "pool", "pool-of-child", "forks"])
def test_simulated(scenario):
    report = simulate(*team(scenario))
    truth = WORKERS * 100_000
    assert truth <= value(report, event="instructions") <= truth + INSTRUCTIONS
    assert report["program"]["counts"]["instructions"]["value"] > truth


@pytest.mark.parametrize("flags", [[], ["-nostartfiles"]], ids=["told of", "not told of"])
def test_a_pool_from_a_librarys_constructor(flags):
    library = build("team.c", "-shared", "-fPIC", "-DLIBRARY=1000", *flags)
    assert value(profile(build("team_user.c", library))) == pytest.approx(WORKERS * 1000, abs=FAULTS)


def test_with_a_bare_preload_and_after_an_exec():
    succeed(*HOST.preloaded("env", *team("pool")), env=ON)
    report = Report(RECORDING)
    assert report["all_threads"]
    assert value(report) == pytest.approx(WORKERS * 1000, abs=FAULTS)


def test_context_switches_and_privileges(as_user):
    report = as_user(HOST, "team.c", "sleeps", 20, events="context-switches", env=ON).report
    assert value(report, event="context-switches") >= WORKERS * 20
    report = as_user(HOST, "team.c", "pool-of-child", 1000, env=ON).report
    assert value(report) == pytest.approx(WORKERS * 1000, abs=FAULTS)


def test_time_is_the_marking_threads_and_the_clock_adds_up():
    report = profile(*team("pool", 5000), events="task-clock")
    region = report.region("team")
    on_cpu = value(report, event="time") - region["off_cpu"]["ns"]
    assert (region["threads"], region["off_cpu"]["calls"]) == (1, 1)
    assert value(report, event="task-clock") > 3 * on_cpu


def test_calibration_leaves_out_busy_workers():
    assert profile(*team("busy", 1)).event("page-faults")["overhead"] == 0
    overheads = {
        simulate(*team(scenario, 1)).event("instructions")["overhead"] for scenario in ("busy", "new")
    }
    assert len(overheads) == 1


@pytest.mark.parametrize("events", ["task-clock", "context-switches,page-faults,cpu-clock,task-clock"])
def test_the_reads_of_many_threads_are_taken_off(events):
    """The regions are empty. Medians, and a share of the run's own readings, hold on a busy machine."""
    report = profile(*team("crowd", 500), events=events)
    for region, event in (*((name, "task-clock") for name in ("fast", "slow", "outer")), ("outer", "time")):
        count = report.count(region, event)
        assert count["median"] < count["raw"] / 100 / 3, (region, event)


def test_overlap_is_named_and_taking_turns_is_none():
    (warning,) = profile(*team("overlap")).warnings("overlap")
    assert '"team"' in warning
    report = profile(*team("turns"))
    assert not report.warnings("overlap")
    assert value(report, "turn") == pytest.approx(WORKERS * 1000, abs=FAULTS)


def test_a_hooked_function_and_its_series():
    settings = {"function": "around_pool"}
    program = [build("team.c", "-fno-inline", "-fno-ipa-cp"), "pool", 1000]
    report = profile(*program, settings=settings, env={"PERFREGION_SERIES": 1})
    assert value(report, "around_pool") == pytest.approx(WORKERS * 1000, abs=FAULTS)
    (call,) = report.region("team")["series"]
    assert call["counts"]["page-faults"] == value(report)


def test_simulated_hot_counts_no_work_twice():
    report = simulate(*team("pool"), env={"PERFREGION_HOT": 1})
    whole = report["program"]["counts"]["instructions"]["value"]
    assert report["hot"]["instructions"]["total"] < whole + WORKERS * 100_000
    assert "only its own thread's functions" in " ".join(report.text().split())


@pytest.mark.parametrize(
    ("options", "hybrid"), [((), False), (("--hybrid", 10**9), True), (("--counters", 2), False)], ids=str
)
def test_hardware_costs_are_taken_off(options, hybrid):
    machine = model("auto", *options)
    env = describe_hybrid() if hybrid else None
    report = profile(build("long_loops.c"), 5000, machine=machine, events="instructions,branches", env=env)
    assert value(report, "dense", "instructions") == pytest.approx(10_001, abs=4)
    assert value(report, "dense", "branches") == pytest.approx(5000, abs=1)
    assert not report.warnings()


def test_multiplexed_counts_are_estimates():
    machine = model("auto", "--counters", 1)
    report = profile(build("long_loops.c"), 50_000, machine=machine, events="instructions,branches")
    count = report.count("dense", "instructions")
    assert (count["status"], count["value"]) == ("estimated", pytest.approx(100_001, rel=0.05))


@pytest.mark.parametrize("mode", ["rdpmc", "mapped", "ioctl"])
def test_a_mode_for_one_thread_is_refused(mode):
    result = run(*host(mode).command("echo", "started"), env=ON)
    assert (result.returncode, result.stdout) == (125, "")
    assert f"mode {mode} cannot work with --all-threads" in result.stderr


def test_too_few_descriptors_give_no_count():
    events = "page-faults,minor-faults,major-faults,task-clock"
    report = profile("prlimit", "--nofile=48", *team("pool-of-child"), events=events)
    assert report.count("team", "page-faults")["value"] is None
    assert "ulimit -n" in report.warnings("no-counters")[0]


def test_diff_and_merge_tell_the_two_kinds_of_run_apart():
    Path("all.json").write_text(profile(*team("pool")).text("--format", "json"))
    RECORDING.rename("all")
    HOST.profile(*team("pool"))

    def warnings(*command):
        return [entry["kind"] for entry in json.loads(succeed(PERFREGION, *command).stdout)["warnings"]]

    assert "all-threads" in warnings("diff", "--format", "json", "all.json", RECORDING)
    assert "all-threads" not in warnings("diff", "--format", "json", "all.json", "all")
    assert "mixed" in warnings("report", "--format", "json", "all", RECORDING)


@pytest.mark.slow
def test_numpys_product_has_the_same_instructions_on_two_threads():
    python = "/usr/bin/python3"
    need(run(python, "-c", "import numpy").returncode == 0, "python3-numpy")

    def instructions(threads, all_threads):
        env = {
            "OPENBLAS_NUM_THREADS": threads,
            "OPENBLAS_THREAD_TIMEOUT": 4,
            "PERFREGION_ALL_THREADS": all_threads,
            "PYTHONPATH": ROOT / "markers/python",
        }
        return value(simulate(python, "-B", PROGRAMS / "product.py", env=env), "product", "instructions")

    whole = instructions(1, 1)
    need(instructions(2, 0) < 0.7 * whole, "a threaded OpenBLAS, and two CPUs")
    assert instructions(2, 1) == pytest.approx(whole, rel=0.05)
