"""`perfregion functions`: what a pattern names, how it would be hooked, and what to try instead."""

import platform
import shutil

import pytest
from harness import PERFREGION, PROGRAMS, build, run, succeed


def subject(*flags):
    return build("named_functions.cpp", "-g", *flags)


def functions(*arguments, **options):
    return run(PERFREGION, "functions", *arguments, **options)


def rows(result):
    """(hook, bytes, name) for each function listed."""
    lines = [line.split("  # ")[0] for line in result.stdout.splitlines() if line.startswith("  ")]
    return [tuple(line.split(None, 2)) for line in lines if not line.startswith("  hook")]


def names(*arguments, **options):
    return [name for _, _, name in rows(functions(*arguments, **options))]


def test_lists_the_program_without_running_it():
    result = functions(subject())
    assert result.returncode == 0
    assert {"process_batch", "other_name"} & {name for hook, _, name in rows(result) if hook == "entry"}
    assert "it ran" not in result.stdout + result.stderr
    assert "libc.so" not in result.stdout
    assert "\033" not in result.stdout
    assert "red\\" in result.stdout


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("process_batch", ["process_batch"]),
        ("other_name", ["other_name"]),
        ("db::flush(int)", ["db::flush"]),
        ("db::put", ["db::put(char*)", "db::put(int)"]),
        ("db::put(char *)", ["db::put(char*)"]),
        ("_ZN2db3putEi", ["db::put(int)"]),
        ("db::Cursor::operator*", ["db::Cursor::operator*"]),
        ("db::Cursor::*", ["db::Cursor::operator*", "db::Cursor::operator++"]),
        ("scan*@named_functions", ["scan", "scan"]),
        ("named_functions:split", ["split", "split.part"]),
        ("libc:getenv", ["getenv"]),
    ],
)
def test_patterns(pattern, expected):
    assert names(subject(), pattern) == expected


@pytest.mark.skipif(platform.machine() != "x86_64", reason="sizes are x86-64's")
def test_sizes_and_refusals():
    assert rows(functions(subject(), "unsized")) == [("entry", "9", "unsized")]
    result = functions(subject(), "tiny")
    assert rows(result) == [("refused", "1", "tiny")]
    assert "short" in result.stdout


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("proces_batch", "nearest: 'process_batch'"),
        ("flush", "nearest: 'db::flush'"),
        ("db::flush(long)", "nearest: 'db::flush(int)'"),
        ("mix_hash", "inlined into 'build_table'"),
        ("process_batch@libc", "it is in 'named_functions'"),
        ("read@libnone", "no library is called 'libnone'"),
    ],
)
def test_nothing_matches(pattern, expected):
    result = functions(subject(), pattern)
    assert (result.returncode, result.stdout) == (1, "")
    assert expected in result.stderr


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_debug_file_is_used_only_if_it_fits(tmp_path, build_id):
    program, debug = tmp_path / "app", tmp_path / "app.debug"
    whole = subject(f"-Wl,--build-id={build_id}")
    succeed("objcopy", "--only-keep-debug", whole, debug)
    succeed("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", whole, program)
    assert names("app", "process_batch", env={"PATH": tmp_path}) == ["process_batch"]
    assert "inlined into 'build_table'" in functions(program, "mix_hash").stderr

    succeed("objcopy", "--only-keep-debug", subject("-O1"), debug)
    assert names(program, "process_batch") == []
    assert "stripped" in functions(program).stderr


def test_a_static_program_cannot_be_hooked():
    result = functions(subject("-static"), "process_batch")
    assert [hook for hook, _, _ in rows(result)] == ["refused"]
    assert "static" in result.stderr


@pytest.mark.parametrize("flags", [[], ["-Csymbol-mangling-version=v0"]], ids=["default", "v0"])
def test_rust(tmp_path, flags):
    if not shutil.which("rustc"):
        pytest.skip("needs rustc")
    succeed("rustc", *flags, PROGRAMS / "named_functions.rs", "-o", tmp_path / "app")
    assert names(tmp_path / "app", "named_functions::engine::step") == ["named_functions::engine::step"]


def test_what_is_no_program(tmp_path):
    (tmp_path / "text").write_text("words\n")
    (tmp_path / "cut").write_bytes(subject().read_bytes()[:40])
    for name in "text", "cut", "missing":
        result = functions(tmp_path / name)
        assert result.returncode == 2
        assert name in result.stderr
