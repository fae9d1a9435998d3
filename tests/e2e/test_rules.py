"""--ops, --skip and --every as PATTERN=VALUE."""

import platform

import pytest
from harness import PERFREGION, PROGRAMS, build, run
from machines import MODELS, host, model, on, with_report
from test_addresses import addresses_in

ALL = ["query", "db::*", "operator=="]
CALLS = {"query": 4, "db::probe": 200, "operator==": 40, "step a=b": 24, "db::scan": 4}


def program():
    return build("hooks/queries.cpp", "-g")


def profile(machine=None, *arguments, function=ALL, **settings):
    return (
        (machine or host()).profile(program(), *arguments, settings={"function": function} | settings).report
    )


def by_name(report, key):
    sums = {}
    for region in report["regions"]:
        sums[region["name"]] = sums.get(region["name"], 0) + region[key]
    return sums


@pytest.mark.parametrize(
    ("settings", "changed"),
    [
        ({"every": "db::probe=10"}, {"db::probe": 20}),
        ({"every": "db::probe(int, int) = 10"}, {"db::probe": 20}),
        ({"every": "_ZN2db5probeEii@queries=10"}, {"db::probe": 20}),
        ({"every": "operator===4"}, {"operator==": 10}),
        ({"every": "step a=b=3"}, {"step a=b": 8}),
        (
            {"every": "db::probe(int, int)=1e1, operator===4,step a=b=3"},
            {"db::probe": 20, "operator==": 10, "step a=b": 8},
        ),
        ({"skip": "step*=4"}, {"step a=b": 20}),
        ({"every": ["db::*=2", "db::scan=4"]}, {"db::probe": 100, "db::scan": 1}),
        ({"every": ["query=1", "5", "db::*=1", "2"]}, {"operator==": 20, "step a=b": 12}),
        ({"skip": "db::probe=100", "every": "db::probe=4"}, {"db::probe": 25}),
    ],
    ids=str,
)
def test_only_the_named_regions_are_thinned(settings, changed):
    report = profile(**settings)
    assert by_name(report, "calls") == CALLS | changed
    assert by_name(report, "skipped_calls") == {name: n - changed.get(name, n) for name, n in CALLS.items()}
    assert report.warnings("no-match") == []


def test_by_address_and_with_a_bare_preload():
    address = addresses_in(program())["_ZN2db5probeEii"]
    variables = {"PERFREGION_FUNCTION": ";".join(ALL), "PERFREGION_EVERY": f"{address:#x}=10;step*=2"}
    report = with_report(run(*host().preloaded(program()), env=variables)).report
    assert by_name(report, "calls") == CALLS | {"db::probe": 20, "step a=b": 12}


def test_a_lap_apart_from_its_function():
    report = profile(function="db::scan", lap="db::scan", skip="lap:db::s*=2")
    assert by_name(report, "skipped_calls") == {"lap:db::scan": 2, "db::scan": 0, "step a=b": 0}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has probes")
@pytest.mark.parametrize("pattern", ["loop:hooks/queries.cpp:{}", "queries.cpp:{}", "loop:*"])
def test_a_loop_is_thinned_by_name_and_has_no_operands(pattern):
    lines = (PROGRAMS / "hooks/queries.cpp").read_text().splitlines()
    (line,) = (number for number, text in enumerate(lines, 1) if "i < 50" in text)
    name = f"loop:hooks/queries.cpp:{line}"
    every = pattern.format(line)
    report = profile(function="db::scan", loop=name[5:], every=f"{every}=2", ops="return", split="arg1")
    loop = report.region(name)
    assert (loop["calls"], loop["skipped_calls"], loop["ops"]) == (2, 2, 2)
    assert report.region("db::scan[2]")["ops"] == 56


def test_the_report_tells_each_regions_thinning():
    report = profile(every=["db::probe=10", "operator===4"], skip="operator===8")
    assert (report["skip"], report["every"]) == (0, 1)
    assert by_name(report, "every") == dict.fromkeys(CALLS, 1) | {"db::probe": 10, "operator==": 4}
    probe, comparison = report.warnings("sampled")
    assert probe.startswith('in "db::probe", one call in 10 was measured')
    assert probe.endswith("the 180 skipped")
    assert comparison.startswith('in "operator==", the first 8 calls were left out, and then one call in 4')
    assert "one call in" not in profile(every=["10", "query=1"]).text().partition("warning")[0]


def test_each_function_has_its_own_operations():
    report = profile(None, "throw", ops=["arg1", "db::probe=arg2", "db::scan=return", "query=none"])
    assert by_name(report, "ops") == CALLS | {"db::probe": 600, "db::scan": 56, "operator==": 4 * 45}


def test_each_lap_has_its_own_operations():
    for ops, expected in (
        ("lap:db::scan=return", 3 * 14),
        ("db::scan=arg1", 3 * 2),
        ("operator===return", 3),
    ):
        report = profile(function="operator==", lap="db::scan", ops=ops)
        assert by_name(report, "ops")["lap:db::scan"] == expected


@on(MODELS)
def test_the_region_around_keeps_its_count(machine):
    alone = profile(model(), function="query").count("query", "instructions")["value"]
    settings = {"every": ["db::probe=10", "step*=2"], "ops": ["db::probe=arg2", "db::scan=return"]}
    report = profile(machine, **settings)
    assert report.count("query", "instructions")["value"] == pytest.approx(alone, abs=8)
    probe = report.count("db::probe", "instructions")
    assert probe["min"] == probe["max"] == pytest.approx(205, abs=4)


def test_a_pattern_that_matches_nothing_gets_a_warning():
    report = profile(every=["prob=10", "query=2"], ops="step a=b=arg1")
    of_ops, of_every = report.warnings("no-match")
    assert of_ops.startswith("--ops 'step a=b=arg1' applies to nothing")
    assert of_every.startswith("--every 'prob=10' applies to nothing")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--every=probe=0", "--every: '0' is not a whole number from 1, after the last = of 'probe=0'"),
        ("--every=operator==", "after the last = of 'operator=='"),
        ("--skip==5", "--skip: '=5' has no pattern"),
        ("--ops=f=arg0", "--ops: cannot take operations from 'arg0'"),
        ("--every=" + "f=2;" * 256, "255 times in all"),
    ],
    ids=range(5),
)
def test_bad_items(option, message):
    result = run(PERFREGION, "run", "-f", "f", option, "true")
    assert result.returncode == 125
    assert message in result.stderr
