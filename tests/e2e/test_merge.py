"""`perfregion report A B`: several recordings, added up."""

import json
import shutil
from pathlib import Path

from harness import BUILD, PERFREGION, need, run, succeed
from jobs import N, as_rank, job


def record(name, *options, prefix=(), events="page-faults", **program):
    succeed(*prefix, PERFREGION, "run", "-e", events, "-o", name, *options, *job(**program))


def merged(*arguments):
    report = json.loads(succeed(PERFREGION, "report", "--format", "json", *arguments).stdout)
    return report, report["regions"][0]


def refusal(*arguments):
    result = run(PERFREGION, "report", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    return result.stderr


def edit(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def messages(report):
    return [(warning["kind"], warning["message"]) for warning in report["warnings"]]


def test_recordings_add_up():
    record("a")
    record("b")
    report, work = merged("a", "b", "--per-process")
    assert (work["calls"], work["counts"]["page-faults"]["value"]) == (2, 2 * N)
    assert (report["recordings"], report["exit"]["code"], report["warnings"]) == (["a", "b"], 0, [])
    assert [part["recording"] for part in work["per_process"]] == [0, 1]
    for name in ("table", "html"):
        assert "sum of 2 recordings" in succeed(PERFREGION, "report", "a", "b", "--format", name).stdout


def test_a_job_that_was_recorded_in_a_folder_for_each_host():
    for rank in range(4):
        record("ab"[rank // 2], prefix=as_rank(rank, 4))
    assert messages(merged("a")[0])[0][0] == "missing-ranks"
    report, work = merged("a", "b")
    over = work["over_ranks"]["counts"]["page-faults"]
    assert (over["min"], over["mean"], over["max"]) == (N, 2.5 * N, 4 * N)
    assert (report["exit"]["code"], report["warnings"]) == (0, [])


def test_the_ranks_of_two_jobs_stay_apart():
    for name, rank in (("a", 0), ("a", 1), ("b", 1)):
        record(name, prefix=as_rank(rank, 2))
    report, work = merged("a", "b")
    assert [(rank["recording"], rank["rank"]) for rank in report["ranks"]] == [(0, 0), (0, 1), (1, 1)]
    assert work["over_ranks"]["counts"]["page-faults"]["max"] == 2 * N
    assert "1 of 2 ranks recorded in b" in report["warnings"][0]["message"]


def test_events_that_only_some_have_are_partial():
    record("a", events="page-faults,task-clock")
    record("b", events="task-clock")
    report, work = merged("a", "b")
    faults = work["counts"]["page-faults"]
    assert (faults["status"], faults["coverage"], faults["value"]) == ("partial", 0.5, N)
    assert work["counts"]["task-clock"]["status"] == "measured"
    ((kind, message),) = messages(report)
    assert kind == "mixed"
    assert "page-faults" in message


def test_one_name_for_two_events_and_two_cpus():
    record("a")
    record("b", units=1)
    canonical = merged("b")[0]["events"][1]["canonical"].encode()
    other = canonical.replace(b"page", b"cage")
    for path in Path("b").glob("*.process"):
        edit(path, b"\0" + canonical + b"\0" * 160, b"\0" + other + b"\0" * 160)
    edit(Path("b/manifest"), b"cpu=", b"cpu=Other ")
    report, work = merged("a", "b")
    assert [count["value"] for count in work["counts"].values()][1:] == [N, 1]
    assert [count["status"] for count in work["counts"].values()][1:] == ["partial", "partial"]
    for text in ("shown apart", "different CPUs", "another command"):
        assert any(kind == "mixed" and text in message for kind, message in messages(report))


def test_what_cannot_be_added_is_refused():
    record("a")
    shutil.copytree("a", "copy")
    record("repeated", "--repeat", 2)
    record("job", prefix=as_rank(1, 2))
    assert "count twice" in refusal("a", "./a")
    assert "count twice" in refusal("a", "copy")
    assert "count twice" in refusal("job", *Path("job").glob("ranks-*/1"))
    assert "--repeat" in refusal("a", "repeated")
    assert "no recording in absent" in refusal("a", "absent")
    assert "--since" in refusal("a", "job", "--since", "saved.json")


def test_simulated_counts_are_not_added_to_measured_ones():
    need((BUILD / "lib/perfregion").exists(), "valgrind, when the project is built")
    record("measured")
    simulate = [PERFREGION, "run", "-m", "simulate", "-e", "instructions"]
    succeed(*simulate, "-o", "simulated", *job())
    assert "one is simulated" in refusal("measured", "simulated")
    succeed(*simulate, "--cache", "l1=16K:4", "-o", "smaller", *job())
    assert "different caches" in refusal("simulated", "smaller")
