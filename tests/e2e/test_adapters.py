"""Programs built for LIKWID, PAPI or NVTX, profiled as they are."""

import json
import math
import shutil

import pytest
from clients import empty_programs, fortran
from harness import LIBRARY, PERFREGION, need, run, succeed
from machines import HARDWARE, host, model, on, with_report
from other_tools import CLIENTS, VENV, allowing, client, need_likwid, need_nvtx, payload_client, units

counting = on([model(), host(), host("ioctl"), *HARDWARE])
SHARED = ("-shared", "-fPIC")


def gotten(output):
    """What likwid.c printed: calls, seconds, the number of events, and three of those."""
    return {tag: [float(word) for word in words] for tag, *words in map(str.split, output.splitlines())}


@counting
def test_likwid(machine):
    machine = allowing(machine, 8)
    result = machine.profile(client("likwid"))
    report = result.report
    machine.check(report.region("work"), 35, calls=4)
    assert report.region("work")["threads"] == 2
    machine.check(report.region("a"), 3, inner_calls=1)
    machine.check(report.region("b"), 6, inner_calls=1)
    machine.check(report.region("warm"), 2)
    assert report.count("warm", machine.event)["max"] == report.count("warm", machine.event)["value"]
    assert report.warnings() == []

    got = gotten(result.stdout)
    calls, seconds, events, first, *rest = got["work"]
    assert (calls, events, rest) == (3, 1, [-1, -1])
    assert first == pytest.approx(30 * machine.unit, abs=3 * machine.slack)
    assert got["warm"][0] == 1
    assert got["warm"][1] * 1e9 == pytest.approx(report.count("warm", "time")["value"], rel=0.01, abs=2)
    assert got["warm"][3] == report.count("warm", machine.event)["value"]
    assert 0 < seconds < report.count("work", "time")["value"] / 1e9
    assert got["never"] == [0, 0, 1, 0, -1, -1]


def test_likwid_gets_no_number_for_an_event_that_was_not_counted():
    result = host().profile(client("likwid"), events="PAPI_HW_INT,page-faults")
    _, _, events, first, second, third = gotten(result.stdout)["work"]
    assert (events, math.isnan(first), second, third) == (2, True, 30, -1)


def test_a_reset_drops_calls_from_the_series_too():
    report = host().profile(client("likwid"), env={"PERFREGION_SERIES": 1}).report
    assert [call["counts"]["page-faults"] for call in report.region("warm")["series"]] == [2]
    assert (report.region("warm")["calls"], report.region("warm")["threads"]) == (1, 1)


@counting
def test_papi(machine):
    machine = allowing(machine, 6)
    report = machine.profile(client("papi")).report
    assert report.paths == {("outer",), ("outer", "work"), ("descend",), ("descend", "after")}
    machine.check(report.region("work"), 30, calls=3)
    assert report.warnings() == []


def test_papis_low_level_is_initialised_as_without_us():
    result = host().profile(client("papi_levels"))
    assert result.stdout == succeed(client("papi_levels")).stdout == "0 1 0\n"
    assert result.report.count("outer", "page-faults")["value"] < 5


def test_mistakes_get_the_tools_own_statuses_and_our_warnings():
    report = host().profile(client("misuse")).report
    assert [report.region(name)["calls"] for name in ("papi", "likwid")] == [1, 1]
    assert len(report.warnings("unbalanced")) == 3
    assert any("NULL" in message for message in report.warnings())


@on([model(), host()])
def test_fortran(machine):
    need_likwid()
    need(shutil.which("gfortran"), "gfortran")
    machine = allowing(machine, 24)
    result = machine.profile(fortran(CLIENTS / "tools.F90", units(), "-llikwid", "-lpapi"))
    assert result.report.paths == {("likwid",), ("papi",), ("padded",)}
    machine.check(result.report.region("likwid"), 30, calls=3)
    machine.check(result.report.region("papi"), 30, calls=3)
    counted = result.report.count("likwid", machine.event)["value"]
    assert [float(word) for word in result.stdout.split()] == [3, 1, counted]
    assert result.report.warnings() == []


@counting
def test_nvtx(machine):
    machine = allowing(machine, 17)
    report = machine.profile(client("nvtx")).report
    machine.check(report.region("work"), 30, calls=3)
    assert report.paths == {
        ("outer",),
        ("outer", "work"),
        ("outer", "changing"),
        ("outer", "changing", "w\u00e9\u4e2d\U0001f600"),
        ("(unnamed)",),
        ("(unnamed)", "io:read"),
        ("deep",),
    }
    assert [report.region(name)["calls"] for name in ("outer", "io:read", "deep")] == [2, 1, 200]
    assert report.warnings() == []


@on([model(), host(), *HARDWARE])
def test_nvtx_payloads_share_the_stack_of_plain_ranges(machine):
    machine = allowing(machine, 24)
    report = machine.profile(payload_client()).report
    assert report.paths == {("outer",), ("outer", "pushed"), ("outer", "popped"), ("outer", "both")}
    for name in ("pushed", "popped", "both"):
        machine.check(report.region(name), 6, calls=3)
    assert report.region("outer")["calls"] == 1
    assert report.count("outer", machine.event)["value"] >= 118 * machine.unit
    assert report.warnings() == []


def test_nvtx_messages_in_payloads():
    report = host().profile(payload_client(), "messages").report
    names = ["pointer", "fixed", "ended", "counted", "registered", "w\u00e9\U0001f600", "wide", "packed"]
    names += ["behind", "nested", "placed", "last", "override", "attribute", "cut"]
    calls = {region["name"]: region["calls"] for region in report["regions"]}
    assert calls == {f"io:{name}": 1 for name in names} | {"io:(unnamed)": 5}


def test_nvtx_payloads_switched_off():
    result = host().profile(payload_client(), settings={"adapters": "none"})
    assert result.stdout == succeed(payload_client()).stdout == "not measured\n"


def test_nvtx_from_python():
    need_nvtx()
    report = host().profile(VENV / "bin/python", CLIENTS / "ranges.py").report
    assert report.paths == {("touch",), ("descend",), ("descend", "walk:step")}
    assert [report.region(name)["calls"] for name in ("touch", "descend", "walk:step")] == [3, 3, 3]
    assert 100 <= report.count("touch", "page-faults")["min"] <= 102
    assert report.warnings() == []


def test_a_static_program_that_loads_us_through_nvtx_is_left_alone():
    program = client("nvtx", "-static")
    for command in ([program], ["env", program]):
        result = host().profile(*command)
        assert result.stdout == "not measured\n"
        assert result.report.named("work") == []


@pytest.mark.parametrize("own", ["/opt/other-tool.so", ""])
def test_a_users_own_nvtx_injection_stays(own):
    result = host().profile("printenv", "NVTX_INJECTION64_PATH", env={"NVTX_INJECTION64_PATH": own})
    assert result.stdout == f"{own}\n"


@pytest.mark.parametrize("tool", ["likwid", "papi", "nvtx"])
def test_with_a_bare_preload(tool):
    result = run(*host().preloaded(client(tool)), env={"NVTX_INJECTION64_PATH": LIBRARY})
    assert with_report(result).report.count("work", "page-faults")["max"] == 10


@pytest.mark.parametrize("flags", ["-Wl,-z,now", "-fno-plt", "-fno-pie -no-pie", "-fsanitize=address"])
def test_however_linked(flags):
    report = host().profile(client("papi", *flags.split()), env={"ASAN_OPTIONS": "detect_leaks=0"}).report
    assert report.region("work")["calls"] == 3


def test_tools_that_are_loaded_later_and_again():
    libraries = [client(tool, *SHARED) for tool in ("papi", "nvtx", "papi", "likwid")]
    report = host().profile(client("late"), *libraries).report
    assert {tuple(region["path"]): region["calls"] for region in report.named("work")} == {
        ("outer", "work"): 9,
        ("work",): 4,
    }


def test_the_first_end_is_not_bound_inside_its_region():
    libraries = [client("papi", *SHARED, f"-DCOPY={copy}") for copy in (1, 2)]
    report = model().profile(client("late", "-DKEEP"), *libraries).report
    allowing(model(), 6).check(report.region("work"), 60, calls=6)


@pytest.mark.parametrize(("tool", "others"), [("likwid", "papi,nvtx"), ("papi", "none"), ("nvtx", "LIKWID")])
def test_switched_off_the_program_runs_as_without_us(tool, others):
    # Or PAPI would work, on a machine with counters.
    env = {"PAPI_EVENTS": "NONE"}
    plain = succeed(client(tool), env=env)
    result = host().profile(client(tool), settings={"adapters": others}, env=env)
    assert result.stdout == plain.stdout
    assert result.report["regions"] == []


def test_an_unknown_adapter_is_refused():
    result = run(PERFREGION, "run", "--adapters", "likwid,caliper", "true")
    assert result.returncode == 125
    assert "--adapters: unknown adapter 'caliper'" in result.stderr


def test_a_program_that_looks_for_a_tool_is_told_the_truth():
    env = {"PERFREGION_OPENMP": 1}
    assert host().profile(client("probing"), env=env).stdout == "0\n"
    linked = client("probing", "-Wl,--no-as-needed", "-lpapi")
    assert host().profile(linked, env=env).stdout == "PAPI_hl_region_end\npapif_hl_stop_\n1\n"


@pytest.mark.parametrize("tool", ["likwid", "papi"])
def test_callers_begin_in_the_program(tool):
    report = host().profile(client(tool, "-g"), settings={"callers": 1}).report
    assert "marked" in report.text()
    assert "libperfregion" not in json.dumps(report["regions"])


def test_skip_applies():
    region = host().profile(client("papi"), settings={"skip": 2}).report.region("work")
    assert (region["calls"], region["skipped_calls"]) == (1, 2)


@pytest.mark.parametrize(
    ("markers", "inside", "around"),
    [
        ("LIKWID, C", 7, 16),
        ("LIKWID, Fortran", 12, 26),
        ("PAPI, C", 7, 19),
        ("PAPI, Fortran", 17, 40),
        ("NVTX, C", 16, 315),
        ("Rust", 0, 21),
        ("Fortran", 11, 32),
    ],
)
def test_figures_of_what_is_left_in_the_counts(markers, inside, around):
    need_likwid()
    need_nvtx()
    need(shutil.which("gfortran") and shutil.which("rustc"), "gfortran and rustc")
    report = model().profile(empty_programs(VENV)[markers]()).report
    empty, outer = (report.count(name, "instructions")["min"] for name in ("empty", "outer"))
    assert empty == pytest.approx(inside, abs=4)
    assert outer - empty <= around + 8


PRESETS = {
    "PAPI_TOT_INS": "instructions:u",
    "papi_tot_cyc=delta": "cycles:u",
    "PAPI_BR_INS:u": "branches:u",
    "PAPI_LD_INS": "L1-dcache-loads:u",
}


def test_papi_events_and_presets():
    machine = allowing(model(), 6).counting("PAPI_TOT_INS")
    report = machine.profile(client("papi"), events="", env={"PAPI_EVENTS": ", ".join(PRESETS)}).report
    assert {name: report.event(name)["canonical"] for name in PRESETS} == PRESETS
    machine.check(report.region("work"), 30, calls=3)
    assert report.region("work")["metrics"]["ipc"] > 0


@pytest.mark.parametrize(
    ("event", "reason"),
    [("PAPI_DP_OPS", "-e flops"), ("PAPI_L2_DCH", "-e cache"), ("page-faults=instant", "leave =instant out")],
)
def test_what_papi_has_and_we_lack_is_unsupported(event, reason):
    report = host().profile(client("papi"), events=f"{event},page-faults").report
    assert report.count("work", event)["status"] == "unsupported"
    assert reason in report.event(event)["reason"]
    assert report.count("work", "page-faults")["value"] == 30


def test_a_misspelt_preset_is_refused():
    result = run(PERFREGION, "run", "-e", "PAPI_TOT_INST", "true")
    assert result.returncode == 125
    assert "did you mean 'PAPI_TOT_INS'" in result.stderr


def test_papi_events_never_stop_a_run():
    def events(papi_events, own="", **settings):
        env = {"PAPI_EVENTS": papi_events}
        report = host().profile(client("papi"), events=own, env=env, settings=settings).report
        return {event["name"]: event for event in report["events"]}

    energy = "rapl:::PACKAGE_ENERGY:PACKAGE0"
    found = events(f"{energy},page-faults")
    assert (found[energy]["status"], found["page-faults"]["status"]) == ("unsupported", "measured")
    assert "in PAPI_EVENTS: unknown event" in found[energy]["reason"]
    assert set(events(energy, own="cs")) == {"cs", "time"}
    assert set(events("NONE")) == set(events(energy, adapters="none")) == set(events(""))
