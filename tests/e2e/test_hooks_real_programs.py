"""Hooks in programs that others wrote. gdb's breakpoints give the true numbers of calls."""

import re
import shutil
from pathlib import Path

import pytest
from harness import PROGRAMS, need, succeed
from hook_cases import calls_at
from machines import host

SQL = """create table t(a, b);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 200)
  insert into t select i, i * i from n;
create index by_b on t(b);
select a, b from t where b % 7 = 1 order by b desc;"""
SCRIPT = "import json\nfor i in range(1, 60): print(json.dumps({'x': 1 / i}))"
COMMANDS = {
    "sqlite3": ["sqlite3", "-init", "/dev/null", ":memory:", SQL],
    "xz": ["xz", "-T1", "-1", "-c", "lines"],
    "python3": ["/usr/bin/python3", "-ISB", "-c", SCRIPT],
    "grep": ["grep", "-P", r"^\d*77\b", "lines"],
}


@pytest.fixture(autouse=True)
def _lines(_own_directory):
    Path("lines").write_text("".join(f"{i * i} is a square\n{i}\n" for i in range(5000)))


def hooked(command, pattern):
    need(shutil.which(command[0]), command[0])
    result = host().counting("time").profile(*command, settings={"function": pattern})
    assert result.stdout == succeed(*command).stdout != ""
    return result.report


def calls_by_gdb(command, symbol):
    need(shutil.which("gdb"), "gdb")
    steps = ["set debuginfod enabled off", "set breakpoint pending on", "tbreak __libc_start_main", "run"]
    steps += ["set language c", f"break *'{symbol}'", "ignore 2 1000000", "continue", "info breakpoints"]
    options = [word for step in steps for word in ("-ex", step)]
    output = succeed("gdb", "-nx", "-batch", "--readnever", *options, "--args", *command).stdout
    return int(re.findall(r"already hit (\d+) time", output)[-1])


def calls_of(report, name):
    return sum(region["calls"] for region in report.named(name))


@pytest.mark.parametrize(
    ("program", "function", "glob"),
    [
        ("sqlite3", "sqlite3_step", "sqlite3*"),
        ("xz", "lzma_code", "lzma_*@liblzma"),
        ("python3", "PyOS_double_to_string", "Py*"),
        ("grep", "pcre2_match_8", "*@libpcre2-8"),
    ],
)
def test_one_function_and_a_wide_glob(program, function, glob):
    command = COMMANDS[program]
    alone, among_many = hooked(command, function), hooked(command, glob)
    assert calls_of(alone, function) == calls_of(among_many, function) == calls_by_gdb(command, function) > 1
    assert len({region["name"] for region in among_many["regions"]}) > 3


def test_all_of_libc():
    assert calls_at(hooked(COMMANDS["sqlite3"], "*@libc"), "*malloc") > 100


def test_rust():
    need(shutil.which("rustc"), "rustc")
    succeed("rustc", "-O", PROGRAMS / "hooks/checksums.rs")
    (symbol,) = re.findall(r"\S*6digest8checksum\S*", succeed("nm", "checksums").stdout)
    report = hooked(["./checksums"], "checksums::digest::checksum")
    assert calls_of(report, "checksums::digest::checksum") == calls_by_gdb(["./checksums"], symbol) == 25


@pytest.mark.slow
def test_calibrating_a_hook_ends_wherever_the_library_is_loaded():
    """Which entries of its cache collide depends on the addresses, so it takes many runs."""
    Path("small").write_text("text")
    command = host().command(
        "xz", "-T1", "-0", "-c", "small", events="time", settings={"function": "lzma_code"}
    )
    for _ in range(3000):
        assert "lzma_code" in succeed(*command, timeout=20).stderr
