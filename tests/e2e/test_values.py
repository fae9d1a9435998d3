"""Values as people type them, in options and under a bare LD_PRELOAD. tests/unit has every spelling."""

import json
import platform
from pathlib import Path

import pytest
from harness import PERFREGION, PROGRAMS, build, run, succeed
from machines import RECORDING, host, model, with_report
from reports import Report


def calls_in(report):
    return {region["name"]: region["calls"] for region in report["regions"]}


def launched(program, function):
    return host().profile(program, settings={"function": function}).report


def preloaded(program, function):
    return with_report(run(*host().preloaded(program), env={"PERFREGION_FUNCTION": function})).report


def with_symbol(name):
    succeed("objcopy", f"--redefine-sym=both={name}", build("hooks/commas.c"), "renamed")
    return "./renamed"


@pytest.mark.parametrize("profile", [launched, preloaded])
def test_a_list_of_functions_names_the_one_that_is_missing(profile):
    report = profile(build("hooks/commas.c"), "left, r*t@commas,othr,zzzzzz")
    assert calls_in(report) == {"left": 2, "right": 3}
    typo, nonsense = report.warnings("no-match")
    assert typo.startswith("no function matches 'othr'; nearest: 'other'")
    assert nonsense.startswith("no function matches 'zzzzzz'")
    assert "nearest" not in nonsense


@pytest.mark.parametrize("profile", [launched, preloaded])
def test_a_symbol_with_a_comma_is_no_list_in_later_files_either(profile):
    report = profile(with_symbol("left,getppid"), "left,getppid;right,other")
    assert calls_in(report) == {"left,getppid": 5, "right": 3, "other": 4}
    assert report.warnings("no-match") == []


def test_a_glob_that_matches_whole_says_so():
    report = launched(with_symbol("left,right"), "lef*,righ*")
    assert calls_in(report) == {"left,right": 5}
    assert "put ; between them" in report.warnings("partly-hooked")[0]


def test_the_functions_command_takes_the_same_lists():
    program = with_symbol("left,right")
    for pattern, names in (("left,right", ["left,right"]), ("right, other", ["right", "other"])):
        lines = succeed(PERFREGION, "functions", program, pattern).stdout.splitlines()
        assert [line.split()[-1] for line in lines if line.startswith("  entry")] == names
    assert run(PERFREGION, "functions", program, "left,nothing").returncode == 1


def test_signatures_and_operators_in_a_list():
    report = launched(build("hooks/queries.cpp", "-g"), "db::probe(int, int),operator==,db::scan")
    assert calls_in(report) == {"db::probe": 200, "operator==": 40, "db::scan": 4, "step a=b": 24}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has probes")
def test_a_list_of_loops():
    lines = (PROGRAMS / "hooks/queries.cpp").read_text().splitlines()
    loops = [f"queries.cpp:{n}" for n, text in enumerate(lines, 1) if "i < 50" in text or "i < 10" in text]
    report = host().profile(build("hooks/queries.cpp", "-g"), settings={"loop": ",".join(loops)}).report
    assert [report.region(f"loop:{loop}")["calls"] for loop in loops] == [4, 4]


def test_a_rule_for_a_list_is_told_how_to_write_it():
    settings = {"function": "left,right", "every": "left,right=2"}
    report = host().profile(build("hooks/commas.c"), settings=settings).report
    assert "give each its value" in report.warnings("no-match")[0]


def test_the_library_reads_the_same_spellings():
    settings = {
        "FUNCTION": "left,other",
        "EVERY": "left = 2e0, other=4",
        "SERIES": " Yes",
        "SERIES_LIMIT": "1.25 MB",
        "ALL_THREADS": "ON",
        "ADAPTERS": "off",
    }
    env = {f"PERFREGION_{name}": value for name, value in settings.items()}
    result = with_report(
        run(*host().counting("{faults; task-clock}:U").preloaded(build("hooks/commas.c")), env=env)
    )
    assert result.stderr == ""
    assert {region["name"]: region["every"] for region in result.report["regions"]} == {"left": 2, "other": 4}
    assert [event["canonical"] for event in result.report["events"][1:]] == ["page-faults:u", "task-clock:u"]
    assert "all threads" in result.report.text()
    assert "series" in json.dumps(result.report["regions"])


def test_a_switch_that_is_off_overrides_its_variable():
    command = host().command(build("one_region.c"), settings={"all-threads": "no"})
    assert (
        "all threads" not in with_report(run(*command, env={"PERFREGION_ALL_THREADS": "true"})).report.text()
    )


def test_a_series_limit_need_not_be_whole_mebibytes():
    settings = {"series": "true", "series-limit": "64 KiB"}
    report = host().profile(build("series.c"), "count", 5000, events="time", settings=settings).report
    assert "0.0625 MiB" in report.warnings("series-full")[0]


def test_filters_sort_keys_and_gates():
    launched(build("hooks/commas.c"), "left,right,other")
    text = Report(RECORDING).text("--filter", "lef, oth*,nothing", "--sort", "CALLS", "--format", " JSON")
    shown = json.loads(text)
    assert [region["name"] for region in shown["regions"]] == ["other", "left"]
    assert {"kind": "no-match", "message": "no region matches 'nothing'"} in shown["warnings"]
    gates = ["--fail-above", "Calls = 0 %, FAULTS=1e0%", "--filter", "left,right"]
    compared = json.loads(succeed(PERFREGION, "diff", RECORDING, RECORDING, *gates, "--format=Json").stdout)
    assert (len(compared["gates"]), len(compared["regions"])) == (2, 2)


def test_events_in_braces_share_a_turn():
    def turns(events):
        command = model("auto", "--counters", 2).command(build("one_region.c"), events=events)
        command.insert(command.index("run") + 1, "--passes")
        succeed(*command)
        return [
            line[5:] for line in (RECORDING / "manifest").read_text().splitlines() if line.startswith("pass=")
        ]

    assert turns("branches,cycles,instructions") == ["branches", "cycles,instructions"]
    assert turns("{branches,cycles},instructions") == ["branches,cycles", "instructions"]


def test_cache_sizes():
    result = run(
        PERFREGION, "run", "-m", "simulate", "--cache", "L2 = 1.25 MB : 2e1; llc=1G", "-o", RECORDING, "true"
    )
    assert "l2=1280K:20,llc=1024M:16" in with_report(result).report["cache"]
    refused = run(PERFREGION, "run", "-m", "simulate", "--cache", "l2=1,25M", "touch", "ran")
    assert (refused.returncode, "has a comma" in refused.stderr, Path("ran").exists()) == (125, True, False)
