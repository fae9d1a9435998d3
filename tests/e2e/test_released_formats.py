"""A recording of each released format opens, whole. Never record these again."""

import shutil

from harness import ROOT
from jobs import spread
from reports import Report


def test_format_1():
    """From steppmu: `run -e instructions,branch-misses --series -f batch@app ./app`."""
    report = Report(shutil.copytree(ROOT / "tests/recordings/format-1", "recording"))
    assert (report["mode"], report["command"], report["exit"]["code"]) == ("rdpmc", ["./app"], 3)
    assert report.paths == {("query",), ("query", "batch"), ("open",)}
    assert (report.region("query")["ops"], report.region("open")["unfinished"]) == (48, 1)
    count = report.count("query", "instructions")
    assert [count[key] for key in ("value", "raw", "self", "median")] == [1209, 7985, 611, 403]
    assert report.count("query", "time")["value"] == 9126142
    assert report.event("branch-misses")["status"] == "unsupported"
    series = [call["counts"]["instructions"] for call in report.region("batch")["series"]]
    assert series == [99, 99, 100, 100, 100, 100]
    assert report.warnings("damaged") == []


def test_format_1_of_a_job():
    """Two ranks of job.c on two hosts, each under `run -e page-faults ./app 10`."""
    report = Report(shutil.copytree(ROOT / "tests/recordings/format-1-job", "recording"))
    assert [(rank["rank"], rank["host"]) for rank in report["ranks"]] == [(0, "node0"), (1, "node1")]
    assert (spread(report), spread(report, "lonely")) == ((10, 15, 20), (0, 3.5, 7))
    assert (report["exit"]["code"], report.warnings()) == (0, [])
