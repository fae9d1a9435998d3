"""perfregion.h finds the library however a program is built."""

import platform

import pytest
from harness import PERFREGION, build, run, succeed
from machines import RECORDING, host, model

compilers = pytest.mark.parametrize("compiler", ["gcc", "clang"])
BUILDS = [
    "-std=c99 -Wpedantic -Wconversion -Wshadow -Wundef",
    "-xc++ -std=c++11 -Wpedantic -Wold-style-cast -Wshadow -Wzero-as-null-pointer-constant",
    "-O0",
    "-Os",
    "-fPIE -pie",
    "-fno-pie -no-pie",
    "-flto",
    "-flto -fno-pie -no-pie",
    "-ffunction-sections -fdata-sections -Wl,--gc-sections",
    "-fvisibility=hidden",
    "-fuse-ld=gold",
    "-fuse-ld=gold -fno-pie -no-pie",
    "-fuse-ld=lld",
    "-fuse-ld=lld -fno-pie -no-pie",
    *(["-masm=intel"] if platform.machine() == "x86_64" else []),
]
SHARED = ("-shared", "-fPIC", "-DAS_LIBRARY", "-fvisibility=hidden", "-Wl,-z,defs")


def calls(*program):
    report = host().profile(*program, events="time").report
    return {tuple(region["path"]): (region["calls"], region["ops"]) for region in report["regions"]}


def marked(times):
    return {("outer",): (times, times), ("outer", "inner"): (times, 7 * times)}


@compilers
@pytest.mark.parametrize("flags", BUILDS)
def test_markers_work_with_the_library_and_without(compiler, flags):
    program = build("portable.c", *flags.split(), compiler=compiler)
    assert succeed(program).stderr == ""
    assert calls(program) == marked(1)


@compilers
def test_shared_library(compiler):
    library = build("portable.c", *SHARED, compiler=compiler)
    assert calls(build("calls_library.c", "-DLINKED", library)) == marked(1)


@compilers
def test_dlopened_library(compiler):
    library = build("portable.c", *SHARED, compiler=compiler)
    assert calls(build("calls_library.c"), library, library) == marked(2)


def test_a_literal_at_the_address_of_an_unloaded_one_is_another_region():
    first, second = (build("plugin.c", *SHARED[:2], f'-DNAME="{name}"') for name in ("one", "two"))
    assert calls(build("calls_library.c"), first, second, first) == {("one",): (2, 2), ("two",): (1, 1)}


def test_static_program_runs_and_the_launcher_says_why_it_has_no_regions():
    result = run(PERFREGION, "run", "-o", RECORDING, build("portable.c", "-static"))
    assert result.returncode == 0
    assert "static" in result.stderr


@compilers
@pytest.mark.parametrize("source", ["portable.c", "scope.cpp"])
def test_disable_removes_the_markers(compiler, source):
    program = build(source, "-DPERFREGION_DISABLE", compiler=compiler)
    assert b"perfregion_abi" not in program.read_bytes()
    assert calls(program) == {}


@compilers
@pytest.mark.parametrize("source", ["own_short_names.c", "member_names.cpp"])
def test_the_programs_own_names_are_left_alone(compiler, source):
    assert calls(build(source, compiler=compiler)) == {("work",): (1, 1)}


@compilers
def test_scope_ends_on_an_exception(compiler):
    program = build("scope.cpp", "-std=c++11", "-Wpedantic", compiler=compiler)
    assert calls(program) == {("returns",): (1, 1), ("throws",): (1, 1), ("after",): (1, 1)}


@compilers
@pytest.mark.parametrize("language", ["-xc", "-xc++"])
def test_keep_holds_the_work_inside_the_region(compiler, language):
    program = build("keep.c", language, compiler=compiler)
    report = model().profile(program, events="instructions,L1-dcache-loads").report
    assert report.count("loads", "L1-dcache-loads")["value"] >= 1000
    assert report.count("quotient", "instructions")["value"] >= 6
    assert report.count("dropped", "instructions")["value"] <= 4
    for name in ("integer", "double", "struct"):
        assert report.count(name, "instructions")["value"] >= 1000, name
