"""Event names, and what is said when an event or a mode cannot work."""

import platform
from pathlib import Path

import pytest
from harness import PERFREGION, build, countable, run
from machines import RECORDING, host, model

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 CPU")
SKYLAKE = {"LIBPFM_FORCE_PMU": "skl"}


def events_of(report, key):
    return {event["name"]: event[key] for event in report["events"] if event["name"] != "time"}


def refusal(machine, events, env=None, **options):
    result = run(*machine.command("echo", "ran", events=events, **options), env=env)
    assert (result.returncode, result.stdout) == (125, ""), result.stderr
    assert not RECORDING.exists()
    return result.stderr


def test_names_are_keyed_as_written():
    report = host().profile(build("one_region.c"), events=" Faults , TIME,page-faults:u,, task-clock,").report
    assert events_of(report, "canonical") == {"Faults": "page-faults:u", "task-clock": "task-clock:u"}
    assert report.count("work", "Faults")["value"] == 10


def test_the_defaults():
    report = model("auto").profile(build("one_region.c"), events="").report
    assert events_of(report, "status") == {
        "instructions": "measured",
        "cycles": "measured",
        "L1-dcache-load-misses": "unsupported",
        "branch-misses": "unsupported",
    }
    assert "does not have the event" in report.event("branch-misses")["reason"]


def test_raw_codes_aliases_and_modifiers_count():
    report = model().profile(build("one_region.c"), events="r00c0,branch-instructions:u,l1d-stores").report
    assert report.count("work", "r00c0")["value"] == pytest.approx(1000, abs=4)
    assert report.count("work", "branch-instructions:u")["value"] == pytest.approx(480, abs=1)
    assert report.count("work", "l1d-stores")["value"] == pytest.approx(10, abs=1)


@on_x86
@pytest.mark.parametrize("name", ["skl::INST_RETIRED:ANY_P", "inst_retired.any_p", "Inst_Retired:any_p:u"])
def test_native_names_in_both_spellings(name):
    report = model().profile(build("one_region.c"), events=f"{name},cycles", env=SKYLAKE).report
    assert report.event(name)["canonical"] == "inst_retired.any_p:u"
    assert report.count("work", name)["value"] == pytest.approx(1000, abs=4)
    assert report.count("work", "cycles")["status"] == "measured"


@on_x86
def test_native_attributes_keep_events_apart():
    events = "inst_retired.any_p,INST_RETIRED:ANY_P:c=2"
    report = model().profile("true", events=events, env=SKYLAKE).report
    assert list(events_of(report, "canonical").values()) == [
        "inst_retired.any_p:u",
        "inst_retired.any_p:c=2:u",
    ]


@on_x86
@pytest.mark.parametrize("name", ["l2_rqsts.refrences", "skl::L2_RQST:REFERENCES"])
def test_the_nearest_native_name_is_offered(name):
    assert "did you mean 'l2_rqsts.references'" in refusal(host(), name, SKYLAKE)


@on_x86
def test_a_missing_unit_mask_is_answered_with_one_of_that_event():
    zen3 = {"LIBPFM_FORCE_PMU": "amd64_fam19h_zen3"}
    assert "did you mean 'ls_dispatch." in refusal(host(), "ls_dispatch", zen3)


def test_a_native_name_does_not_bring_libpfm_into_the_program():
    events = "perf::PERF_COUNT_SW_PAGE_FAULTS"
    assert "libpfm" not in host().profile("cat", "/proc/self/maps", events=events).stdout


def test_limits():
    raw = [f"r{code:x}" for code in range(1, 34)]
    assert "more than 32 events, from 'r21' on" in refusal(host(), ",".join(raw))
    assert "longer than 159" in refusal(host(), "x" * 100_000)
    report = model("read", "--counters", 1).profile("true", events=",".join(raw[:32])).report
    assert events_of(report, "reason") == dict.fromkeys(raw[:32])


def test_a_named_event_is_never_replaced():
    if "hardware" in countable():
        pytest.skip("needs a machine without a PMU")
    assert "no PMU" in refusal(host("rdpmc"), "")
    report = host("auto").profile(build("one_region.c"), events="cycles").report
    assert events_of(report, "status") == {"cycles": "unsupported"}
    assert "no PMU" in report.event("cycles")["reason"]


@pytest.mark.parametrize("mode", ["auto", "rdpmc", "read", "ioctl"])
def test_time_alone_works_in_any_mode(mode):
    report = host(mode).profile(build("one_region.c"), events="time", inside=[build("without_perf.c")]).report
    assert list(report.region("work")["counts"]) == ["time"]


@pytest.mark.parametrize("mode", ["rdpmc", "mapped", "read", "ioctl"])
def test_a_mode_with_no_counter_is_refused(mode):
    assert "seccomp" in refusal(host(mode), "page-faults", inside=[build("without_perf.c")])


@pytest.mark.parametrize(
    ("options", "events", "cause"),
    [
        ([], "page-faults", "none is asked for"),
        (["--no-rdpmc"], "instructions", "/rdpmc"),
        (["--no-rdpmc", "--counters", 2], "instructions,cycles,branches", "/rdpmc"),
        (["--counters", 2, "--stolen", 2], "instructions", "nmi_watchdog"),
    ],
)
def test_why_rdpmc_cannot_work(options, events, cause):
    assert cause in refusal(model("rdpmc", *options), events)


def test_why_mapped_cannot_work():
    assert "'instructions'" in refusal(model("mapped"), "page-faults,instructions")


def test_only_auto_is_told_how_to_turn_rdpmc_on():
    report = model("auto", "--no-rdpmc").profile("true").report
    assert report["mode"] == "read"
    assert "/rdpmc" in report.warnings("slow-reader")[0]
    assert model("read", "--no-rdpmc").profile("true").report.warnings("slow-reader") == []


def hybrid_tree(small_cpus):
    for name, pmu, cpus in (("cpu_core", 4, "0-4094"), ("cpu_atom", 10, small_cpus)):
        Path("sysfs", name).mkdir(parents=True, exist_ok=True)
        Path("sysfs", name, "type").write_text(f"{pmu}\n")
        Path("sysfs", name, "cpus").write_text(f"{cpus}\n")
    return {"PERFREGION_SYSFS": Path("sysfs").resolve()}


@pytest.mark.parametrize("small_cpus", ["0-4094", "4095"], ids=["unpinned", "pinned"])
def test_a_hybrid_cpu_has_rdpmc(small_cpus):
    machine = model("rdpmc", "--hybrid", 10**9)
    report = machine.profile(build("one_region.c"), env=hybrid_tree(small_cpus)).report
    assert report["mode"] == "rdpmc"
    machine.check(report.region("work"), 10)


def test_kernel_mode_is_denied_with_its_fix(public_directory, unprivileged):
    if Path("/proc/sys/kernel/perf_event_paranoid").read_text().strip() != "2":
        pytest.skip("needs kernel.perf_event_paranoid=2")
    launcher = public_directory / "bin" / PERFREGION.name
    report = host().profile("true", events="faults,faults:k", inside=unprivileged, launcher=launcher).report
    assert report.event("faults:k")["status"] == "denied"
    assert "perf_event_paranoid=1" in report.event("faults:k")["reason"]
    assert report.event("faults")["reason"] is None
