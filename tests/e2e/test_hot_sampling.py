"""--hot by samples: each goes to its function and its region, once.

Every page fault is a sample, so those give exact truths. The programs have no debug information, or the
inlined functions of work.h would get their samples.
"""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from harness import PERFREGION, build, countable, finish, need, run, start, succeed, wait_until
from hook_cases import KNOWN, KNOWN_FUNCTIONS, check_known_functions
from machines import HOSTS, RECORDING, host, model, on, with_report
from reports import Report
from scenarios import check_known_loops
from test_pmus import hybrid_sysfs  # noqa: F401

FAULTS = {"hot-event": "page-faults"}
CLOCK = {"hot-event": "cpu-clock"}
OURS = {"first", "second", "third", "shared", "unmarked", "of_one_plugin", "of_another_plugin"}
FOUR_EVENTS = "instructions,cycles,branches,L1-dcache-loads"
FAMILY = {
    "parent": {"first": 10},
    "thread": {"first": 200},
    "child": {"third": 30},
    "before exec": {"third": 20},
    "outer": {"first": 5, "second": 10},
    "inner": {"first": 15},
}


@pytest.fixture(autouse=True)
def _needs_perf_events():
    host().require()


def program(*flags):
    return build("sampled.c", *flags)


def hot(holder):
    (found,) = holder["hot"].values()
    return found


def functions(holder):
    """The samples in the program's known functions. A child's first use of other code is a fault too."""
    found = holder.get("hot") and hot(holder)["functions"]
    return {entry["function"]: entry["count"] for entry in found or [] if entry["function"] in OURS}


def by_region(report):
    return {region["name"]: functions(region) for region in report["regions"]}


def sample(*arguments, settings=FAULTS, machine=None, **options):
    return (machine or host("mapped")).profile(program(), *arguments, settings=settings, **options).report


def bare(*arguments, event="page-faults"):
    return host("mapped").preloaded(f"PERFREGION_HOT_EVENT={event}", program(), *arguments)


def sample_bare(*arguments, **options):
    return with_report(run(*bare(*arguments, **options))).report


either_way = pytest.mark.parametrize("take", [sample, sample_bare], ids=["launcher", "bare"])


def check_nested(report, calls):
    assert by_region(report) == {
        "outer": {"first": calls, "second": 2 * calls},
        "inner": {"first": 3 * calls},
    }
    assert functions(report) == {"first": 4 * calls, "second": 2 * calls, "third": calls}
    assert hot(report)["lost"] == 0
    assert not report.warnings("sampling")


@on(HOSTS)
def test_each_sample_goes_to_the_innermost_region(machine):
    report = sample("nested", 300, machine=machine)
    check_nested(report, 300)
    machine.check(report.region("inner"), 900, calls=300)


def test_without_counters_and_with_a_series():
    check_nested(
        sample(
            "nested",
            300,
            machine=host("auto"),
            events="time",
            settings=FAULTS | {"series-limit": 9},
            env={"PERFREGION_SERIES": 1},
        ),
        300,
    )


def test_a_thread_drains_its_own_ring_many_times_over():
    report = sample_bare("nested", 6000)
    check_nested(report, 6000)
    host().check(report.region("inner"), 18000, calls=6000)


def test_a_thread_drains_its_ring_while_the_launcher_is_stopped():
    command = host("mapped").command(
        "sh", "-c", 'echo; read go; "$0" nested 6000; echo', program(), settings=FAULTS
    )
    process = start(*command)
    process.stdout.readline()
    os.kill(process.pid, signal.SIGSTOP)
    print(file=process.stdin, flush=True)
    process.stdout.readline()
    os.kill(process.pid, signal.SIGCONT)
    report = with_report(finish(process)).report
    assert by_region(report) == {"outer": {"first": 6000, "second": 12000}, "inner": {"first": 18000}}
    assert functions(report) == {"first": 24000, "second": 12000, "third": 6000}


def test_calls_that_are_not_measured_keep_their_samples():
    check_nested(sample("nested", 300, settings=FAULTS | {"every": 7, "skip": 5}), 300)


@pytest.mark.parametrize("more", [{}, {"every": 3}], ids=["all", "thinned"])
def test_hooked_calls(more):
    # The faults must lie past the instructions that the hook displaces.
    padded = program("-fpatchable-function-entry=16")
    settings = FAULTS | {"function": "first"} | more
    report = host("mapped").profile(padded, "hooked", 200, settings=settings).report
    assert by_region(report) == {"first": {"first": 600}}
    assert functions(report) == {"first": 600, "second": 200}
    modules = {entry["module"] for entry in hot(report)["functions"]}
    assert not any("perfregion" in Path(module or "").name for module in modules)


def test_laps():
    padded = program("-fpatchable-function-entry=16")
    report = host("mapped").profile(padded, "hooked", 200, settings=FAULTS | {"lap": "second"}).report
    assert functions(report["regions"][0]) == {"first": 597, "second": 200}


def test_our_own_code_goes_to_no_function():
    report = sample("three-to-one", 300_000, 1, settings=CLOCK | {"function": "shared"})
    assert hot(report)["ours"] > 20
    for entry in hot(report)["functions"]:
        assert entry["module"]
        assert "perfregion" not in Path(entry["module"]).name


def test_threads_forks_and_exec(as_user):
    report = as_user(host("mapped"), "sampled.c", "family", settings=FAULTS).report
    assert by_region(report) == FAMILY
    assert functions(report) == {"first": 230, "second": 150, "third": 55}


def test_threads_forks_and_exec_without_a_launcher():
    assert by_region(sample_bare("family")) == FAMILY


@pytest.mark.parametrize("namespace", ["--pid", "--net"])
def test_namespaces_count_no_sample_twice(namespace):
    prefix = ["unshare", "--fork", namespace]
    need(run(*prefix, "true").returncode == 0, "a namespace")
    report = host("mapped").profile(*prefix, program(), "nested", 50, settings=FAULTS).report
    assert functions(report) == {"first": 200, "second": 100, "third": 50}
    if namespace == "--pid":
        check_nested(report, 50)
    else:
        assert "are in no region" in report.warnings("sampling")[0]


@either_way
def test_libraries_that_were_unloaded(take):
    names = ("of_one_plugin", "of_another_plugin")
    plugins = [build("sampled_plugin.c", "-shared", "-fPIC", f"-DFUNCTION={name}") for name in names]
    report = take("plugins", *plugins)
    assert by_region(report) == {"plugin": {"of_one_plugin": 40, "of_another_plugin": 60}}


def test_a_static_program():
    report = (
        host("auto").profile(program("-static", "-Wl,--no-warnings"), "nested", 100, settings=FAULTS).report
    )
    assert functions(report) == {"first": 400, "second": 200, "third": 100}


def test_a_long_region_loses_nothing():
    report = sample("long", 40_000)
    assert (by_region(report), hot(report)["lost"]) == ({"long": {"first": 40_000}}, 0)


def test_without_a_launcher_overflow_is_counted():
    region = sample_bare("long", 40_000).region("long")
    assert hot(region)["lost"] > 20_000
    assert functions(region)["first"] + hot(region)["lost"] == pytest.approx(40_000, abs=5)


def test_a_process_that_outlives_its_launcher():
    process = start(*host("mapped").command(program(), "outlive", settings=FAULTS))
    assert process.wait(30) == 0
    finish(process, "\n")
    assert by_region(Report(RECORDING)) == {"before": {"first": 10}, "after": {"second": 20}}


def test_a_live_report_since_and_sigkill():
    process = start(*host("mapped").command(program(), "waits", signal.SIGKILL.value, settings=FAULTS))
    assert process.stdout.readline() == "ready\n"
    wait_until(lambda: by_region(Report(RECORDING)) == {"done": {"first": 25}, "open": {"second": 15}})
    Path("earlier.json").write_text(Report(RECORDING).text("--format", "json"))
    report = with_report(finish(process, "\n"), -signal.SIGKILL).report
    assert by_region(report) == {"done": {"first": 25}, "open": {"second": 20}}
    assert functions(json.loads(report.text("--since", "earlier.json", "--format", "json"))) == {"second": 5}


@either_way
def test_signal_handlers_that_interrupt_markers(take):
    report = take("signals", 400)
    handlers = report.named("handler")
    calls = sum(region["calls"] for region in handlers)
    assert sum(functions(region).get("third", 0) for region in handlers) == calls
    assert not any("second" in functions(region) for region in handlers)
    assert sum(functions(region).get("second", 0) for region in report["regions"]) == calls


def test_the_samples_of_repeats_add_up():
    report = sample("nested", 100, settings=FAULTS | {"repeat": 3})
    check_nested(report, 300)


@pytest.mark.parametrize("around", ["job", "rank"])
def test_ranks(around):
    need(shutil.which("mpirun"), "mpirun")
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np", 2]
    launcher = [PERFREGION, "run", "-o", RECORDING, "--hot-event", "page-faults"]
    succeed(*(launcher + mpirun if around == "job" else mpirun + launcher), program(), "nested", 50)
    check_nested(Report(RECORDING), 100)


def test_short_regions_share_a_function_as_they_use_it():
    report = sample("three-to-one", 200_000, 3000, settings=CLOCK)
    three, one = (functions(report.region(name))["shared"] for name in ("three", "one"))
    assert three / (three + one) == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize("rate", [1000, 4000])
def test_a_thread_that_starts_late_is_sampled_at_the_same_rate(rate):
    report = sample("late-thread", 300, settings=CLOCK | {"hot-rate": rate})
    expected = pytest.approx(0.3 * rate, rel=0.25)
    assert functions(report) == {"shared": expected, "unmarked": expected}
    assert functions(report.region("early")) == {"shared": expected}


def test_the_default_event():
    report = sample("late-thread", 20, env={"PERFREGION_HOT": 1}, settings={})
    assert list(report["hot"]) == ["cycles" if "hardware" in countable() else "cpu-clock"]


def test_the_program_notices_nothing():
    assert functions(sample("undisturbed", settings=CLOCK).region("sleep"))["shared"] > 0


def on_the_model(machine, *arguments, settings=None, **options):
    """A sample each 120,001 cycles."""
    if int(Path("/proc/sys/kernel/perf_event_max_sample_rate").read_text()) < 25_000:
        pytest.skip("the kernel has lowered its limit on the sample rate")
    return machine.profile(*arguments, settings={"hot-rate": 25_000} | (settings or {}), **options).report


@on([model("rdpmc"), model("ioctl")])
def test_counts_are_exact_while_cycles_are_sampled(machine):
    report = on_the_model(machine, build("known_loops.c"), events=FOUR_EVENTS)
    assert list(report["hot"]) == ["cycles"]
    check_known_loops(report)


def test_hooked_counts_are_exact_while_cycles_are_sampled():
    hooked = KNOWN_FUNCTIONS.install(".", "-fcf-protection=none")
    check_known_functions(
        on_the_model(model(), hooked, events=FOUR_EVENTS, settings={"function": list(KNOWN)})
    )


def test_both_core_types_are_sampled(hybrid_sysfs):  # noqa: F811
    machine = model("read", "--hybrid", 50_021)
    report = on_the_model(machine, program(), "three-to-one", 4, 45_000, env=hybrid_sysfs)
    assert report.count("three", "instructions")["value"] == pytest.approx(4 * 270_000, abs=400)
    assert functions(report)["shared"] == pytest.approx(12, abs=2)


def test_a_sampled_hardware_event_is_divided_exactly():
    """Each call is within one sample of its share, wherever in the period it begins."""
    settings = {"hot-event": "instructions"}
    calls, unit, period = 2, 180_000, 120_001
    report = on_the_model(
        model("rdpmc", "--switch-every", 997), program(), "three-to-one", calls, unit, settings=settings
    )
    for name, steps in (("three", 3 * unit), ("one", unit)):
        assert report.count(name, "instructions")["median"] == pytest.approx(2 * steps, rel=0.01)
        samples = functions(report.region(name))["shared"]
        assert samples == pytest.approx(calls * 2 * steps / period, abs=calls)
    assert functions(report)["shared"] == sum(found["shared"] for found in by_region(report).values())


@pytest.mark.parametrize(("counters", "status"), [(4, "estimated"), (5, "measured")])
def test_sampling_gets_counters_of_its_own(counters, status):
    """The launcher gives its counter back once the only thread has a ring."""
    machine = model("rdpmc", "--counters", counters)
    report = on_the_model(machine, program(), "three-to-one", 4, 30_000, events=FOUR_EVENTS)
    counts = report.region("one")["counts"]
    assert {counts[event]["status"] for event in FOUR_EVENTS.split(",")} == {status}
    assert counts["instructions"]["value"] == pytest.approx(4 * 60_000, rel=0.05 if counters == 4 else 0.001)
    assert functions(report)["shared"] == pytest.approx(8, abs=2)


@pytest.mark.parametrize(
    ("steps", "is_in_region"),
    [("kill-filter work", True), ("close-all work", True), ("forbid-perf thread", False)],
)
def test_a_program_that_confines_itself(steps, is_in_region):
    report = host("mapped").profile(build("confined/confines.c"), *steps.split(), settings=FAULTS).report
    if is_in_region:
        assert hot(report.region("work"))["total"] == 10
    else:
        assert "are in no region" in report.warnings("sampling")[0]


def test_little_locked_memory(public_directory, unprivileged):
    succeed("cp", program(), "program")
    inside = [*unprivileged, "prlimit", "--memlock=0"]
    launcher = public_directory / "bin/perfregion"
    result = host("read").profile(
        "./program", "nested", 20, inside=inside, launcher=launcher, settings=FAULTS
    )
    assert functions(result.report) == {"first": 80, "second": 40, "third": 20}
    assert by_region(result.report)["inner"] == {"first": 60} or result.report.warnings("sampling")


@pytest.mark.parametrize(
    ("options", "parts"),
    [
        (["--hot-event", "page-fautls"], ["--hot-event", "page-faults"]),
        (["--hot-event", "time"], ["cannot be sampled", "cpu-clock"]),
        (["--hot-event", "cache"], ["several events", "name one"]),
        (["--hot-event", "cpu-clock,page-faults"], ["several events", "name one"]),
        (["--hot-event", ""], ["--hot-event is empty"]),
        (["--hot-rate", "0"], ["--hot-rate", "whole number from 1"]),
        (["--hot-rate", "4x"], ["--hot-rate", "whole number"]),
        (["--hot-rate", "2000000000"], ["above the kernel's limit", "perf_event_max_sample_rate=2000000000"]),
        (["--hot-rate", "100", "--mode", "simulate"], ["takes no samples"]),
    ],
)
def test_bad_input(options, parts):
    result = run(PERFREGION, "run", *options, "touch", "ran")
    assert result.returncode == 125
    assert not Path("ran").exists()
    assert all(part in result.stderr for part in parts), result.stderr


def test_an_event_that_the_cpu_lacks():
    result = run(*model().command("true", settings={"hot-event": "cache-misses"}))
    assert result.returncode == 125
    assert "'cache-misses' cannot be sampled" in result.stderr
    assert "choose another" in result.stderr


def test_a_bad_event_does_not_stop_a_preloaded_program():
    result = with_report(run(*bare("nested", 3, event="nonsense")))
    assert "--hot-event" in result.stderr
    assert result.report.region("inner")["calls"] == 3
