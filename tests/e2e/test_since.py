"""report --since, on a server that is still running."""

import csv
import json
from pathlib import Path

import pytest
from harness import PERFREGION, build, countable, finish, need, run, start, succeed


def ask(server, *queries):
    for query in queries:
        print(query, file=server.stdin, flush=True)
        assert server.stdout.readline() == "done\n"


def save(name, *options):
    Path(name).write_text(succeed(PERFREGION, "report", "--format", "json", *options).stdout)
    return json.loads(Path(name).read_text())


@pytest.fixture(params=[[], ["--callers", "1"], ["--series"]], ids=["plain", "callers", "series"])
def server(request):
    need("software" in countable(), "software events")
    process = start(PERFREGION, "run", "-e", "page-faults", *request.param, build("queries.c"))
    ask(process, "scan 100 7", "dormant 3 1")
    yield process
    assert finish(process).returncode == 0


def test_only_what_came_later(server):
    save("earlier.json", "--per-thread")
    ask(server, "scan 10 2", "scan 20 3", "fresh 4 1")
    later = save("later.json", "--since", "earlier.json", "--per-thread")
    regions = {region["name"]: region for region in later["regions"]}
    assert set(regions) == {"query", "scan", "fresh"}
    assert later["since"] == "earlier.json"
    for scan in (regions["scan"], *regions["scan"]["per_thread"]):
        faults = scan["counts"]["page-faults"]
        assert (scan["calls"], scan["ops"], faults["value"], faults["status"]) == (2, 5, 30, "measured")
        assert [faults[key] for key in ("self", "coverage", "min", "median", "max")] == [
            30,
            1,
            None,
            None,
            None,
        ]
    assert regions["query"]["counts"]["page-faults"]["self"] == 0
    assert regions["fresh"]["counts"]["page-faults"]["max"] == 4
    if "--series" in server.args:
        assert [call["counts"]["page-faults"] for call in regions["scan"]["series"]] == [10, 20]
        assert regions["scan"]["series_dropped"] == 0

    since = (PERFREGION, "report", "--since", "earlier.json")
    rows = csv.DictReader(succeed(*since, "--format", "csv").stdout.splitlines())
    assert [(r["value"], r["max"]) for r in rows if (r["name"], r["event"]) == ("scan", "page-faults")] == [
        ("30", "")
    ]
    table = succeed(*since).stdout
    assert "since earlier.json" in table
    assert "scan" in table
    assert "dormant" not in table
    for kind in ("html", "perfetto") if "--series" in server.args else ("html",):
        assert "dormant" not in succeed(*since, "--format", kind).stdout


@pytest.mark.parametrize("server", [[]], indirect=True)
def test_refuses_what_cannot_be_subtracted(server):
    whole = save("whole.json")
    assert save("nothing.json", "--since", "whole.json")["regions"] == []
    save("top.json", "--top", "1")
    Path("other.json").write_text(json.dumps(whole | {"run": "1"}))
    whole["regions"][0]["calls"] += 1
    Path("ahead.json").write_text(json.dumps(whole))
    for options, message in {
        ("other.json",): "another run",
        ("nothing.json",): "only a part",
        ("top.json",): "only a part",
        ("ahead.json",): "calls that the recording lacks",
        ("whole.json", "--per-thread"): "without --per-thread",
    }.items():
        result = run(PERFREGION, "report", "--since", *options)
        assert result.returncode == 2
        assert message in result.stderr
