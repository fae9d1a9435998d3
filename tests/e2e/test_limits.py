"""Descriptors, locked memory, disk space, and the stated limits on regions."""

import os
from pathlib import Path

import pytest
from harness import build, run, succeed
from machines import HARDWARE, MODELS, RECORDING, at_full_speed, host, model, on, on_every_machine
from reports import UNCOUNTED, Report

MAX_DEPTH = 4096
MAX_NAME_BYTES = 65535
MAX_REGIONS = 1_000_000


def check_right_or_reported(machine, report, name, units, calls=1):
    region = report.region(name)
    assert region["calls"] == calls
    if region["counts"][machine.event]["status"] in (*UNCOUNTED, "partial"):
        assert report.warnings()
    else:
        machine.check(region, units, calls)


@on_every_machine
def test_program_closes_our_descriptors_and_reuses_the_numbers(machine):
    report = machine.profile(build("closes_descriptors.c"), inside=["prlimit", "--nofile=256:512"]).report
    machine.check(report.region("before"), 3)
    during = report.count("during", machine.event)
    assert during["status"] != "measured" or 50 * machine.unit <= during["value"] < 1000 * machine.unit
    check_right_or_reported(machine, report, "after", 15, calls=3)
    check_right_or_reported(machine, report, "other thread", 4)


@on_every_machine
def test_many_threads_leave_the_program_its_descriptors(machine):
    threads, limit = (40, 32) if machine in MODELS else (400, 256)
    inside = ["prlimit", f"--nofile={limit}"]
    report = machine.profile(build("many_threads.c"), threads, limit // 3, inside=inside).report
    worker = report.region("worker")
    assert (worker["calls"], worker["threads"]) == (threads, threads)
    assert worker["counts"]["time"]["status"] == "measured"
    count = worker["counts"][machine.event]
    if machine.mode == "rdpmc" and count["status"] == "measured":  # a mapped page needs no descriptor
        machine.check(worker, threads, calls=threads)
        return
    assert count["status"] == "partial"
    assert 0 < count["coverage"] < 1
    assert count["min"] == pytest.approx(machine.unit, abs=machine.slack)
    assert report.warnings()


@at_full_speed
def test_past_a_quarter_of_the_soft_limit_descriptors_go_above_it(machine):
    inside = ["prlimit", "--nofile=256:4096"]
    report = machine.profile(build("many_threads.c"), 400, 256 // 3, inside=inside).report
    machine.check(report.region("worker"), 400, calls=400)


@on([model("auto"), model("rdpmc"), host("auto"), HARDWARE[0]])
def test_past_the_mlock_limit_a_thread_falls_back_to_read(machine, public_directory, unprivileged):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) not in range(3):
        pytest.skip("needs kernel.perf_event_paranoid between 0 and 2")
    succeed("cp", build("locked_memory.c"), ".")
    inside = ["prlimit", "--memlock=0", *unprivileged]
    options = {"inside": inside, "launcher": public_directory / "bin/perfregion"}
    report = machine.profile("./locked_memory", 0, **options).report
    assert report["mode"] == ("mapped" if machine.kind == "host" else "rdpmc")
    machine.check(report.region("within the limit"), 3)
    machine.check(report.region("past the limit"), 7)
    assert any("read" in warning for warning in report.warnings())
    if machine.kind == "host":
        report = machine.profile("./locked_memory", 2000, **options).report
        assert report.region("while mapping")["calls"] == 2000


@on_every_machine
def test_errno_is_preserved(machine):
    report = machine.profile(build("keeps_errno.c")).report
    assert [report.region(name)["calls"] for name in ("main", "thread", "closed")] == [12, 12, 12]


def test_errno_is_preserved_when_everything_fails():
    command = host().preloaded(build("keeps_errno.c"), output="/dev/null/nowhere")
    assert "nowhere" in succeed(build("without_perf.c"), *command).stderr


def on_small_disk(options, *command):
    """Runs a command with a file system of its own at ./disk, and then copies that to ./copy."""
    private = ["unshare", *(["--map-root-user"] if os.geteuid() else []), "--mount"]
    os.mkdir("disk")
    if run(*private, "mount", "-t", "tmpfs", "none", "disk").returncode:
        pytest.skip("needs a mount namespace")
    script = f'mount -t tmpfs -o {options} none disk && "$@"; status=$?; cp -r disk copy; exit $status'
    return run(*private, "sh", "-c", script, "sh", *command)


@at_full_speed
@pytest.mark.parametrize("options", ["ro", "size=4k", "size=1m"])
def test_full_or_read_only_disk_under_a_bare_preload(machine, options):
    command = machine.preloaded(build("many_names.c"), 5000, output="disk/recording")
    result = on_small_disk(options, *command)
    assert result.returncode == 0
    said = result.stderr
    if options == "size=1m":
        report = Report("copy/recording")
        assert report.region("name 0")["calls"] == 2
        said += "".join(report.warnings())
    assert ("read-only" if options == "ro" else "space") in said.lower()


@pytest.mark.parametrize(("options", "cause"), [("ro", "read-only"), ("size=64k", "space")])
def test_full_or_read_only_disk_under_the_launcher(options, cause):
    command = [
        word if word != RECORDING else "disk/recording"
        for word in host().command(build("many_names.c"), 2000)
    ]
    result = on_small_disk(options, *command)
    assert result.returncode in (0, 125)
    assert cause in result.stderr.lower()


def test_file_size_limit_does_not_kill_the_program():
    result = host().profile("prlimit", "--fsize=2000000", build("many_names.c"), 50_000)
    assert result.report.warnings()


@at_full_speed
@pytest.mark.parametrize("count", [5_000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_many_names(machine, count):
    report = machine.profile(build("many_names.c"), count).report
    calls = {region["name"]: region["calls"] for region in report["regions"]}
    assert calls == {f"name {i}": 1 for i in range(count)} | {"name 0": 2}


@on_every_machine
def test_deep_nesting(machine):
    depth = 40 if machine in MODELS else 1000
    report = machine.profile(build("deep.c"), depth).report
    assert report.region("deepest")["path"] == [*map(str, range(1, depth)), "deepest"]
    machine.check(report.region("deepest"), 10)
    assert report.region("after")["path"] == ["after"]
    assert report.warnings("unbalanced") == []


def test_past_the_depth_limit_regions_are_dropped_and_counted():
    result = succeed(*host().command(build("deep.c"), MAX_DEPTH + 777))
    assert "777" in result.stderr
    assert "after" in result.stderr


def test_past_the_name_limit_a_region_is_dropped_and_counted():
    longest, too_long = "x" * MAX_NAME_BYTES, "y" * (MAX_NAME_BYTES + 1)
    report = host().profile(build("names.c"), longest, too_long).report
    assert report.paths == {(longest,), ("after",)}
    assert len(report.warnings()) == 1
    host().check(report.region("after"), 5)


@pytest.mark.slow
def test_past_the_limit_on_regions_they_are_dropped_and_counted():
    result = succeed(*host().command(build("many_names.c"), MAX_REGIONS + 777, events="time"), timeout=600)
    assert any("777" in line and "dropped" in line for line in result.stderr.splitlines())
