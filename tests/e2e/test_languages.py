"""The markers for Python, Rust and Fortran, and their examples."""

import shutil
import sys

import pytest
from clients import EMPTY, PYTHON_MARKERS, fortran, rust
from downloads import from_conda_forge
from harness import PROGRAMS, ROOT, need, succeed
from machines import HARDWARE, host, model, on
from other_tools import CLIENTS, allowing, units

BINDINGS = PROGRAMS / "bindings"
EXAMPLES = ROOT / "examples/languages"
PYTHON = (sys.executable, "-B")
IMPORTABLE = {"PYTHONPATH": PYTHON_MARKERS}
counting = on([model(), host(), *HARDWARE])


def test_python():
    plain = succeed(*PYTHON, BINDINGS / "regions.py", env=IMPORTABLE)
    assert plain.stdout == "4 Its own text. [1] done 0\nTypeError\nValueError\nTypeError\nTypeError\n"
    result = host().profile(*PYTHON, BINDINGS / "regions.py", env=IMPORTABLE)
    report = result.report
    assert result.stdout == plain.stdout
    assert {tuple(region["path"]): (region["calls"], region["ops"]) for region in report["regions"]} == {
        ("touch",): (4, 400),
        ("raises \\udcff \u4e2d",): (1, 1),
        ("descend",): (4, 4),
        ("descend", "step"): (4, 4),
        ("descend", "step", "after"): (3, 3),
        ("descend", "after"): (1, 1),
        ("pickled",): (1, 7),
        ("generator",): (4, 20),
        ("coroutine",): (2, 2),
        ("coroutine", "inside"): (1, 1),
    }
    assert 100 <= report.count("touch", "page-faults")["min"] <= 102
    assert report.region("touch")["threads"] == 2
    assert report.warnings() == []


@pytest.mark.parametrize(
    "version", [None, *(pytest.param(version, marks=pytest.mark.slow) for version in ("3.8", "3.12", "3.14"))]
)
def test_pythons_decorator_follows_what_is_returned_and_changes_nothing(version):
    python = from_conda_forge(f"python={version}") / "bin/python" if version else sys.executable
    command = [python, "-B", BINDINGS / "decorated.py"]
    plain = succeed(*command, env=IMPORTABLE)
    assert (plain.stdout, plain.stderr) == (
        "['closed', 'closed'] [\"coroutine 'sleep' was never awaited\"]\n",
        "",
    )
    result = host().profile(*command, env=IMPORTABLE)
    assert result.stdout == plain.stdout
    report = result.report
    # Where a plain function returns the generator or coroutine, that call is one too.
    touching = {"coroutine": 3, "generator": 3, "primed": 2, "old coroutine": 3, "Table": 1}
    touching |= {"stream": 4, "passed stream": 5, "whole stream": 5}
    others = dict.fromkeys(
        ["cancelled", "forgotten", "shared", "built in", "Inheriting", "Point", "Pair", "Text"], 1
    )
    assert {region["name"]: region["calls"] for region in report["regions"]} == touching | others | {
        "task": 2,
        "Empty": 2,
    }
    assert all(report.count(name, "page-faults")["value"] >= 100 for name in touching)
    assert report.warnings() == []


def test_python_follows_the_settings():
    report = (
        host()
        .profile(*PYTHON, EMPTY / "empty.py", "perfregion", env=IMPORTABLE, settings={"skip": 1000})
        .report
    )
    assert report.region("empty")["calls"] == 1


@counting
def test_rust(machine):
    need(shutil.which("rustc"), "rustc")
    program = rust(BINDINGS / "regions.rs", f"-Clink-arg={units()}")
    succeed(program)
    machine = allowing(machine, 8)
    report = machine.profile(program).report
    assert report.paths == {("work",), ("workshop",), ("built 8 ",), ("x" * 3000,), ("panics",)}
    machine.check(report.region("work"), 30, calls=3)
    machine.check(report.region("workshop"), 3, calls=3)
    machine.check(report.region("built 8 "), 2)
    assert (report.region("work")["ops"], report.region("panics")["calls"]) == (48, 1)
    assert report.warnings() == []


@counting
@pytest.mark.parametrize(("level", "left"), [("-O2", 24), ("-O0", 100)])
def test_fortran(machine, level, left):
    need(shutil.which("gfortran"), "gfortran")
    flags = [level, "-fopenmp", "-std=f2008", f"-I{CLIENTS}"]
    program = fortran(BINDINGS / "regions.f90", units(), *flags)
    succeed(program)
    machine = allowing(machine, left)
    report = machine.profile(program, env={"OMP_WAIT_POLICY": "passive"}).report
    assert report.paths == {("work",), ("level 7",), ("descend",), ("descend", "after"), ("team",)}
    machine.check(report.region("work"), 30, calls=3)
    machine.check(report.region("after"), 8, calls=4)
    assert [report.region(name)["ops"] for name in ("work", "level 7")] == [48, 2**33]
    assert (report.region("descend")["calls"], report.region("team")["threads"]) == (4, 3)
    assert report.warnings() == []


def test_the_python_example():
    report = host().profile(*PYTHON, EXAMPLES / "words.py", env=IMPORTABLE).report
    assert [report.region(name)["ops"] for name in ("make_words", "count")] == [1, 100_000]


def test_the_rust_example_builds_with_cargo():
    need(shutil.which("cargo"), "cargo")
    for folder in ("examples/languages/rust", "markers/rust"):
        shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("target"))
    succeed("cargo", "build", "--release", "--offline", "--target-dir=target", cwd="examples/languages/rust")
    report = host().profile("examples/languages/rust/target/release/sorting").report
    assert [report.region(name)["ops"] for name in ("stable", "unstable")] == [10**6, 10**6]


def test_the_fortran_example():
    need(shutil.which("gfortran"), "gfortran")
    report = host().profile(fortran(EXAMPLES / "columns.f90")).report
    assert [report.region(name)["ops"] for name in ("by column", "by row")] == [4 * 10**6, 4 * 10**6]
