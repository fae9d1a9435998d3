"""perfregion diff: on real recordings of page faults, and on reports whose every number is chosen."""

import html
import json
import re
from pathlib import Path

import pytest
from harness import PERFREGION, build, countable, need, run, succeed


def region(name="probe", calls=10, ops=None, metrics=None, **counts):
    counts = {
        event: count if isinstance(count, dict) else {"value": count} for event, count in counts.items()
    }
    counts = {event: {"status": "measured"} | count for event, count in counts.items()}
    ops = calls if ops is None else ops
    return {"name": name, "path": [name], "calls": calls, "ops": ops, "counts": counts, "metrics": metrics}


def report(*regions, **keys):
    events = dict.fromkeys(event for entry in regions for event in entry["counts"])
    return {
        "format": 1,
        "events": [{"name": e, "canonical": f"{e}:u"} for e in events],
        "regions": regions,
    } | keys


def diff(old, new, *options):
    for name, content in (("old.json", old), ("new.json", new)):
        Path(name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return run(PERFREGION, "diff", "old.json", "new.json", *options)


def parsed(old, new, *options):
    return json.loads(diff(old, new, "--format", "json", *options).stdout)


def repeats(*runs):
    return {"value": sum(runs) / len(runs), "runs": runs}


def record(queries, *options, **keywords):
    need("software" in countable(), "software events")
    succeed(PERFREGION, "run", "-e", "page-faults", *options, build("queries.c"), stdin=queries, **keywords)


@pytest.mark.parametrize("env", [{}, {"PERFREGION_OUTPUT": "elsewhere/"}])
def test_last_run_against_the_one_before(env):
    record("scan 10 5\ngone 1 1\n", env=env)
    alone = run(PERFREGION, "diff", env=env)
    assert alone.returncode == 2
    assert "no run before" in alone.stderr
    record("scan 100 5\nscan 100 5\nfresh 1 1\n", env=env)
    result = json.loads(succeed(PERFREGION, "diff", "--format", "json", env=env).stdout)
    (scan,) = (entry for entry in result["regions"] if entry["name"] == "scan")
    faults = scan["counts"]["page-faults"]
    assert (faults["old"], faults["new"], faults["change"], faults["verdict"]) == (2, 20, 9, "more")
    assert scan["metrics"] == {}
    assert (result["added"], result["removed"]) == ([["query", "fresh"]], [["query", "gone"]])
    assert run(PERFREGION, "diff", "--fail-above", "faults=2%", env=env).returncode == 1


def test_a_recording_and_its_saved_report_compare_alike():
    record("scan 10 5\n", "--series")
    Path("saved.json").write_text(succeed(PERFREGION, "report", "--format", "json").stdout)
    result = succeed(PERFREGION, "diff", "saved.json", "--format", "json", "--fail-above", "time=0%")
    verdicts = [
        c["verdict"] for entry in json.loads(result.stdout)["regions"] for c in entry["counts"].values()
    ]
    assert verdicts == ["same"] * 4


def test_recordings_with_repeats_get_an_interval():
    need("software" in countable(), "software events")
    for folder in "ab":
        succeed(PERFREGION, "run", "-e", "page-faults", "--repeat", 3, "-o", folder, build("one_region.c"))
    counts = json.loads(succeed(PERFREGION, "diff", "a", "b", "--format", "json").stdout)["regions"][0][
        "counts"
    ]
    assert (counts["time"]["basis"], counts["page-faults"]["new"]) == ("welch", 10)


def test_two_regions_of_one_run():
    record("slow 40 1\nfast 10 1\n")
    text = succeed(PERFREGION, "diff", "--regions", "slow", "query/fast").stdout
    assert "query/fast against query/slow" in text
    assert "75.0% fewer page-faults" in " ".join(text.split())
    unknown = run(PERFREGION, "diff", "--regions", "slow", "fats", "perfregion-out")
    assert unknown.returncode == 2
    assert "did you mean 'fast'" in unknown.stderr


def test_leads_with_what_moved_most():
    old = report(
        region("calm", instructions=1000), region(ops=40, instructions=4000, misses=40, metrics={"ipc": 2})
    )
    new = report(
        region("calm", instructions=1100), region(ops=80, instructions=8000, misses=800, metrics={"ipc": 0.5})
    )
    text = diff(old, new).stdout
    assert text.splitlines()[:2] == [
        "probe: same instructions, 10 times the misses per operation",
        "calm: 10.0% more instructions per call",
    ]
    assert re.search(r"ipc +2\.00 +0\.50 +-75\.0%", text)


@pytest.mark.parametrize(("per", "expected"), [("op", 25), ("call", 100), ("total", 1000)])
def test_units(per, expected):
    side = report(region(ops=40, instructions=1000))
    assert parsed(side, side, "--per", per)["regions"][0]["counts"]["instructions"]["new"] == expected


def test_welch_interval():
    """Each variance of a mean is 1/2, so the error is 1, with 8 degrees of freedom: t is 2.306."""
    old, new = (report(region(calls=1, time=repeats(*range(low, low + 5)))) for low in (100, 102))
    change = parsed(old, new)["regions"][0]["counts"]["time"]
    assert change["interval"] == pytest.approx([2 - 2.306, 2 + 2.306], abs=1e-3)
    assert (change["basis"], change["verdict"]) == ("welch", "noise")


def test_events_match_by_canonical_name_and_differences_are_warned_of():
    old = report(region(faults=10, cycles=5), host={"cpu": "A"}, mode="read", cache="32K")
    new = report(region(pf=20), host={"cpu": "B"}, mode="rdpmc", cache="48K")
    new["events"][0]["canonical"] = "faults:u"
    result = parsed(old, new)
    assert result["regions"][0]["counts"]["pf"]["change"] == 1
    assert {warning["kind"] for warning in result["warnings"]} == {"cpu", "mode", "cache", "events"}


def test_callers_are_summed():
    old = report(region(calls=1, cycles=10), region(calls=3, cycles=70))
    assert parsed(old, old)["regions"][0]["counts"]["cycles"]["old"] == 20


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        (1000, 1020, 0),
        (1000, 1021, 1),
        (1000, 10, 0),
        (0, 0, 0),
        (0, 1, 1),
        (0, {"value": 5, "uncertainty": 10}, 0),
        ({"value": 1000, "uncertainty": 60}, {"value": 1100, "uncertainty": 60}, 0),
        (repeats(900, 1000, 1100), repeats(1000, 1100, 1200), 0),
        (repeats(900, 1000, 1100), 1100, 0),
        (repeats(999, 1000, 1001), repeats(1099, 1100, 1101), 1),
        (1000, {"status": "not-counted", "value": None}, 2),
        ({"status": "denied", "value": None}, 1000, 2),
        (1000, {"status": "partial", "value": 500}, 2),
        (1000, {"status": "from-the-future", "value": 1000}, 2),
        (1000, {"status": "simulated", "value": 1000}, 2),
        ({"status": "simulated", "value": 1000}, {"status": "simulated", "value": 1100}, 1),
    ],
)
def test_gate(old, new, status):
    sides = (report(region("steady", instructions=5), region(instructions=count)) for count in (old, new))
    result = diff(*sides, "--fail-above", "instructions=2%")
    assert result.returncode == status
    assert ("probe" in result.stderr) == (status != 0)


def test_gates_that_have_nothing_to_judge():
    side = report(region(instructions=5), region("open", calls=0, instructions={"value": None}))
    gate = ("--fail-above", "instructions=2%")
    assert diff(side, side, *gate).returncode == 2
    assert diff(side, side, *gate, "--filter", "pro*").returncode == 0
    assert diff(side, side, *gate, "--filter", "pro*", "--fail-above", "cycles=2%").returncode == 2
    assert diff(side, side, *gate, "--filter", "none").returncode == 2
    assert diff(side, report(region("other", instructions=5)), *gate).returncode == 2


@pytest.mark.parametrize("gate", ["cycles", "cycles=2", "=2%", "cycles=%", "cycles=-1%", "cycles=nan%"])
def test_bad_gate(gate):
    result = run(PERFREGION, "diff", "--fail-above", gate)
    assert result.returncode == 2
    assert "EVENT=N%" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_windows_files_read_the_same(encoding):
    side = report(region("größe 🚀", cycles=7), later={"key": [1]})
    text = json.dumps(side, indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert parsed(text.encode(encoding), side) == parsed(side, side)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is not a JSON report"),
        (b'{"format": 1, "regions": [{"na', "is not a JSON report"),
        (b"[" * 100000, "nests more than"),
        (b'{"regions": [], "regions": []}', "twice"),
        ({"format": 2, "regions": 7}, "use a newer perfregion"),
        ({"format": 1}, "lacks .regions"),
        (report(region(cycles=-1)), ".regions[0].counts.cycles.value should be"),
        (report(region(cycles="1")), "should be a number"),
    ],
    ids=range(8),
)
def test_bad_report(content, message):
    result = diff(content, report())
    assert result.returncode == 2
    assert "old.json" in result.stderr
    assert message in result.stderr


def test_names_stay_text():
    name = "<b>x</b>|`a`\x1b[2J\n# @me"
    old, new = (report(region(name, **{name: count})) for count in (1, 5))
    assert parsed(old, new)["regions"][0]["name"] == name
    assert "\x1b" not in diff(old, new).stdout
    page = diff(old, new, "--format", "html").stdout
    assert "<b>x" not in page
    assert "<b>x</b>|`a`" in html.unescape(page)
    markdown = diff(old, new, "--format", "markdown").stdout
    assert not re.search("<b>|@me|\x1b", re.sub(r"(`+).*?(?<!`)\1(?!`)", "", markdown))
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in markdown.splitlines() if line[:1] == "|"} == {8}


def test_more_calls_and_a_region_that_went_are_told_and_gated():
    old = report(region(instructions=1000), region("audit", instructions=5))
    new = report(region(calls=100, instructions=10000))
    assert parsed(old, new)["summary"] == [
        "probe: 10 times the calls; same instructions per call",
        "Gone, only in old.json: audit",
    ]
    gates = {
        ("--fail-above", "instructions=2%"): 0,
        ("--fail-above", "calls=2%"): 1,
        ("--fail-on-missing",): 1,
    }
    assert {gate: diff(old, new, *gate).returncode for gate in gates} == gates
    assert diff(new, old, "--fail-above", "calls=2%", "--fail-on-missing").returncode == 0


@pytest.mark.parametrize(
    ("cycles", "status"),
    [(2000, 0), (3000, 1), ({"value": 3000, "uncertainty": 2000}, 0), ({"value": None}, 2)],
)
def test_a_gate_on_a_metric_allows_for_the_noise_of_its_inputs(cycles, status):
    old, new = (report(region(instructions=1000, cycles=count)) for count in (2000, cycles))
    assert (
        diff(old, new, "--metric", "cpi=cycles/instructions", "--fail-above", "cpi=5%").returncode == status
    )


def test_a_gate_on_a_saved_metric():
    old, new = (report(region(instructions=5, metrics={"own": value})) for value in (2, 3))
    assert [
        diff(old, new, "--fail-above", gate).returncode for gate in ("own=49%", "own=50%", "other=1%")
    ] == [1, 0, 2]


def test_work_that_is_split_over_ranks_takes_less_elapsed_time():
    one, two = (report(region(time=8000) | {"threads": n, "elapsed_ns": 8000 // n}) for n in (1, 2))
    result = parsed(one, two)
    assert result["summary"] == ["probe: 50.0% less elapsed time"]
    assert result["regions"][0]["elapsed_ns"]["change"] == -0.5
    assert diff(two, one, "--fail-above", "elapsed=10%").returncode == 1


def test_work_that_moved_to_other_threads_is_no_gain():
    moved = report(region(faults=25), warnings=[{"kind": "other-threads", "message": ""}])
    assert "may only have moved" in parsed(report(region(faults=100)), moved)["summary"][-1]


@pytest.mark.parametrize(("new", "status"), [(3, 0), (82, 0), (83, 1), (900, 1)])
def test_a_simulated_count_has_only_a_floor_even_in_an_older_baseline(new, status):
    def side(misses, uncertainty, **keys):
        count = {"status": "simulated", "value": misses, "uncertainty": uncertainty}
        return report(region(calls=1000, misses=count), mode="simulate", **keys)

    result = diff(side(2, 1000), side(new, 40, simulator=2), "--fail-above", "misses=10%")
    text = " ".join(result.stdout.split())
    assert result.returncode == status
    assert "old.json is from an older simulator" in text
    assert ("run one build twice" in text) == (status == 1)


def test_a_filter_is_a_glob_and_else_a_part_of_a_name():
    side = report(region("probe", cycles=1), region("probe_all", cycles=1))
    names = {
        text: [entry["name"] for entry in parsed(side, side, "--filter", text)["regions"]]
        for text in ("probe", "rob", "*_all", "scan")
    }
    assert names == {"probe": ["probe"], "rob": ["probe", "probe_all"], "*_all": ["probe_all"], "scan": []}
    assert diff(side, side, "--filter", "scan").stdout.startswith("No region matches 'scan'.")


def test_the_table_has_the_regions_that_moved_most():
    old, new = (report(*(region(f"r{n}", cycles=100 + step * n) for n in range(30))) for step in (0, 1))
    assert re.findall(r"^(r\d+), per call", diff(old, new).stdout, re.MULTILINE) == [
        f"r{n}" for n in range(29, 19, -1)
    ]
    assert diff(old, new, "--all").stdout.count(", per call") == 30


def test_the_gate_on_calls_counts_those_that_were_skipped():
    old, new = (report(region(calls=1, instructions=5) | {"skipped_calls": n}) for n in (9, 94))
    assert diff(old, new, "--fail-above", "calls=2%").returncode == 1
    assert parsed(old, new)["regions"][0]["calls"] == {"old": 1, "new": 1}
