"""--openmp, with GCC's libgomp and LLVM's libomp."""

import json
import re
import shutil

import pytest
from harness import run, succeed
from machines import HARDWARE, host, model, on, with_report
from other_tools import CLIENTS, allowing, client

# A team that spins would take long to step through.
ENV = {"PERFREGION_OPENMP": 1, "OMP_WAIT_POLICY": "passive", "KMP_AFFINITY": "disabled"}
SOURCE = (CLIENTS / "openmp.c").read_text().splitlines()
NAMES = {
    found[1]: f"omp:openmp.c:{number}"
    for number, line in enumerate(SOURCE, 1)
    if (found := re.search(r"^#pragma omp parallel.*/\* (\w+) \*/", line))
}
CALLS = {"uneven": 9, "many": 3, "dynamic": 3, "sections": 3, "outer": 2, "inner": 4}
compilers = pytest.mark.parametrize("compiler", ["gcc", "clang"])


def program(*flags, compiler="gcc"):
    return client("openmp", "-fopenmp", *flags, compiler=compiler)


def calls_by_name(report):
    names = {region["name"] for region in report["regions"]}
    return {name: sum(region["calls"] for region in report.named(name)) for name in names}


@compilers
@pytest.mark.parametrize("level", ["-O0", "-O2", "-Os", "-O2 -fno-align-functions"])
def test_each_parallel_region_is_a_region_on_each_thread(compiler, level):
    report = host().profile(program("-g", *level.split(), compiler=compiler), env=ENV).report
    assert calls_by_name(report) == {NAMES[key]: calls for key, calls in CALLS.items()}
    assert report.region(NAMES["uneven"])["threads"] == 3
    assert (NAMES["outer"], NAMES["inner"]) in report.paths
    assert report.warnings() == []


@on([model(), host(), host("ioctl"), *HARDWARE])
def test_the_counts_are_of_the_body_alone(machine):
    # The body also asks which thread it is.
    machine = allowing(machine, 24)
    report = machine.profile(program("-g"), env=ENV).report
    machine.check(report.region(NAMES["uneven"]), 3 * (2 + 4 + 6), calls=9)
    regions = json.loads(report.text("--format", "json", "--per-thread"))["regions"]
    (threads,) = (region["per_thread"] for region in regions if region["name"] == NAMES["uneven"])
    values = sorted(thread["counts"][machine.event]["value"] for thread in threads)
    assert values == pytest.approx([3 * units * machine.unit for units in (2, 4, 6)], abs=3 * machine.slack)


@compilers
def test_tasks_are_regions_wherever_they_run(compiler):
    tasks = client("tasks", "-g", "-fopenmp", compiler=compiler)
    result = host().profile(tasks, env=ENV)
    assert result.stdout == succeed(tasks).stdout
    calls = calls_by_name(result.report)
    assert calls == {"omp:tasks.c:10": 3, "omp-task:tasks.c:14": 8, "omp-task:tasks.c:17": 4}
    for name in ("omp-task:tasks.c:14", "omp-task:tasks.c:17"):
        faults = sum(region["counts"]["page-faults"]["value"] for region in result.report.named(name))
        assert faults == 10 * calls[name]


def test_a_program_of_gccs_on_libomp():
    report = host().profile(program("-g"), env=ENV | {"LD_PRELOAD": "libomp.so.5"}).report
    assert calls_by_name(report) == {NAMES[key]: calls for key, calls in CALLS.items()}


@pytest.mark.parametrize(
    ("compiler", "flags", "pattern"),
    [
        ("gcc", "-g0", r"omp:(main|uneven)\._omp_fn\.\d"),
        ("gcc", "-s", r"omp:openmp\+0x[0-9a-f]+"),
        ("clang", "-g0", r"omp:(openmp\+0x[0-9a-f]+|\w+\.omp_outlined.*)"),
    ],
)
def test_names_without_debug_information(compiler, flags, pattern):
    calls = calls_by_name(host().profile(program(flags, compiler=compiler), env=ENV).report)
    assert sorted(calls.values()) == sorted(CALLS.values())
    assert all(re.fullmatch(pattern, name) for name in calls), calls


def test_runtimes_that_are_loaded_later():
    libraries = [program("-g", "-shared", "-fPIC", compiler=compiler) for compiler in ("gcc", "clang")]
    # Neither runtime survives being unloaded under its threads.
    keep = client("late", "-DKEEP")
    report = host().profile(keep, *libraries, env=ENV).report
    assert calls_by_name(report) == {NAMES[key]: 2 * calls for key, calls in CALLS.items()}


def test_another_library_at_an_unloaded_ones_address_gets_its_own_names():
    stripped = program("-s", "-shared", "-fPIC")
    for name in ("one.so", "two.so"):
        shutil.copy(stripped, name)
    host_program = client("late", "-Wl,--no-as-needed", "-lgomp")
    report = host().profile(host_program, "./one.so", "./two.so", "./one.so", env=ENV).report
    calls = calls_by_name(report)
    for name, times in (("one.so", 2), ("two.so", 1)):
        own = [count for region, count in calls.items() if region.startswith(f"omp:{name}+")]
        assert sorted(own) == sorted(times * count for count in CALLS.values())


def test_it_mixes_with_hooks_and_their_operations():
    settings = {"function": "uneven", "ops": "arg1"}
    report = host().profile(program("-g"), env=ENV, settings=settings).report
    assert ("uneven", NAMES["uneven"]) in report.paths
    assert report.region(NAMES["many"])["ops"] == 3


def test_with_a_bare_preload():
    report = with_report(run(*host().preloaded(program("-g")), env=ENV)).report
    assert report.region(NAMES["many"])["calls"] == 3


def test_it_is_off_unless_asked_for():
    assert host().profile(program("-g")).report["regions"] == []
