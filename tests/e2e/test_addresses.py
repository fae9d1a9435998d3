"""--function and --lap by address."""

import platform
import re
import shlex
import shutil
from pathlib import Path

import pytest
from harness import PERFREGION, build, need, run, succeed
from machines import RECORDING, host, with_report
from reports import Report


def addresses_in(program):
    lines = [line.split() for line in succeed("nm", program).stdout.splitlines()]
    return {line[2]: int(line[0], 16) for line in lines if len(line) == 3}


def stripped(*flags):
    """Puts the program at ./app, and returns the addresses that its symbols had."""
    program = build("hooks/nameless.c", *flags)
    succeed("strip", "-o", "app", program)
    return addresses_in(program)


def calls(report):
    return {region["name"]: region["calls"] for region in report["regions"]}


@pytest.mark.parametrize("flags", [(), ("-no-pie", "-fno-pie")], ids=["pie", "fixed"])
def test_functions_without_symbols(flags):
    at = stripped(*flags)
    settings = {"function": f"{at['often']:#018x}", "lap": f"{at['seldom']:#x}@app"}
    report = host().profile("./app", settings=settings).report
    assert calls(report) == {f"{at['often']:#x}@app": 7, f"lap:{at['seldom']:#x}@app": 2}
    assert report.warnings() == []


def test_with_a_bare_preload():
    at = stripped()
    variables = {"PERFREGION_FUNCTION": f"{at['often']:#x};{at['seldom'] + 1:#x}"}
    result = with_report(run(*host().preloaded("./app"), env=variables))
    assert calls(result.report) == {f"{at['often']:#x}@app": 7}
    assert f"inside the one at {at['seldom']:#x}@app" in result.stderr


def test_a_symbol_names_the_region():
    program = build("hooks/nameless.c")
    report = host().profile(program, settings={"function": hex(addresses_in(program)["often"])}).report
    assert calls(report) == {"often": 7}


def test_an_address_that_starts_no_function_gets_the_nearest():
    at = stripped()
    patterns = [hex(at["seldom"] + 2), "0x7fff12345678@app", "0x10@nowhere"]
    inside, outside, elsewhere = host().profile("./app", settings={"function": patterns}).report.warnings()
    assert f"no function starts at '{patterns[0]}': it lies inside the one at {at['seldom']:#x}@app" in inside
    (nearest,) = re.findall(r"the nearest is (0x\w+)@app", outside)
    assert int(nearest, 16) in at.values()
    assert "no library is called 'nowhere'" in elsewhere


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the cold part is written for x86-64")
def test_what_has_unwind_rules_and_is_no_function_is_refused():
    at = stripped()
    patterns = [hex(at[name]) for name in ("_start", "rare_half", "magnitude")]
    result = host().profile("./app", settings={"function": patterns})
    assert result.stdout == "42\n"
    assert calls(result.report) == {f"{at['magnitude']:#x}@app": 1}
    entry_point, cold_part = result.report.warnings("refused")
    assert "entry point" in entry_point
    assert "cold part" in cold_part


def test_the_functions_command():
    at = stripped()
    listing = succeed(PERFREGION, "functions", "./app", hex(at["often"])).stdout
    assert re.search(rf"1 of 1 can be hooked\n.*\n  entry +\d+  {at['often']:#x}@app\n$", listing)
    result = run(PERFREGION, "functions", "./app", hex(at["often"] + 1))
    assert result.returncode == 1
    assert f"{at['often']:#x}@app" in result.stderr


def run_what_hot_suggests(*program):
    host().require()
    table = succeed(PERFREGION, "run", "--hot", "-o", "hot", "--", *program, env={"COLUMNS": 500}).stderr
    (command,) = re.findall(r"perfregion run (-f .*)", table)
    succeed(PERFREGION, "run", "-o", RECORDING, "--every", "1000", *shlex.split(command))
    return command, Report(RECORDING)


def test_hot_suggests_the_address():
    at = stripped()
    _, report = run_what_hot_suggests("./app", "30000000")
    region = report.region(f"{at['seldom']:#x}@app")
    assert region["calls"] + region["skipped_calls"] == 3


def test_in_a_library_that_is_loaded_through_a_link():
    need(shutil.which("sqlite3"), "sqlite3")
    query = "with recursive n(i) as (select 1 union all select i + 1 from n limit 300000) "
    Path("query.sql").write_text(query + "select count(distinct i * 7919 % 100003) from n;")
    command, report = run_what_hot_suggests("sqlite3", ":memory:", ".read query.sql")
    addresses = re.findall(r"0x\w+@libsqlite3\S+", command)
    assert addresses
    assert all(report.named(address) for address in addresses)
    assert report.warnings("no-match") == []
