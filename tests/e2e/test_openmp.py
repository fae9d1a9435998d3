"""--openmp, with GCC's libgomp and LLVM's libomp."""

import json
import re
import shutil

import pytest
from downloads import from_conda_forge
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


def test_libomps_hidden_helpers_are_no_region():
    report = host().profile(client("helpers", "-g", "-fopenmp", compiler="clang"), env=ENV).report
    assert calls_by_name(report) == {"omp:helpers.c:10": 2}


@pytest.mark.parametrize("binding", ["-Wl,-Bsymbolic", "-Wl,-z,lazy"], ids=["direct", "plt"])
def test_a_region_with_a_condition_as_flang_starts_it(binding):
    runtime = client("fork_if", "-DRUNTIME", "-shared", "-fPIC", binding)
    report = host().profile(client("fork_if", runtime), env=ENV).report
    assert calls_by_name(report) == {"omp:body": 3}


@pytest.mark.slow
def test_a_current_libomp():
    libraries = from_conda_forge("llvm-openmp") / "lib"
    # With affinity disabled, its hidden helpers fail an assertion of its own.
    env = ENV | {"LD_PRELOAD": libraries / "libomp.so", "KMP_AFFINITY": "none"}
    for built, calls in (
        (client("fork_if", libraries / "libomp.so"), {"omp:body": 3}),
        (client("helpers", "-g", "-fopenmp", compiler="clang"), {"omp:helpers.c:10": 2}),
        (program("-g", compiler="clang"), {NAMES[key]: calls for key, calls in CALLS.items()}),
    ):
        assert calls_by_name(host().profile(built, env=env).report) == calls


@pytest.mark.slow
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_flang(level):
    flang = from_conda_forge("flang")
    succeed(
        flang / "bin/flang", "-c", "-g", level, "-fopenmp", "-fPIC", CLIENTS / "openmp.f90", "-o", "flang.o"
    )
    succeed("gcc", "flang.o", flang / "lib/libomp.so", f"-Wl,-rpath,{flang}/lib", "-o", "flang")
    report = host().profile("./flang", env=ENV).report
    # Flang gives a body no line, so its symbol names it.
    calls = [(name.partition("..omp_par")[0], count) for name, count in calls_by_name(report).items()]
    assert sorted(calls) == [("omp-task:main", 1), ("omp:main", 3), ("omp:main", 1 + 3)]
    assert report.warnings() == []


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
