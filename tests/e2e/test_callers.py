"""--callers: who reached a region, named from the program's files."""

import csv
import shutil

import pytest
from harness import PROGRAMS, build, succeed
from machines import RECORDING, host, model, on
from reports import Report

SOURCE = PROGRAMS / "callers.c"


def line_of(label):
    lines = SOURCE.read_text().splitlines()
    return next(number for number, text in enumerate(lines, 1) if f"line: {label}" in text)


def profile(*program, callers, machine=None, **settings):
    variables = {f"PERFREGION_{key.upper()}": value for key, value in settings.items()}
    return (machine or host()).profile(*program, env={"PERFREGION_CALLERS": callers} | variables)


def by_callers(report, name):
    found = {tuple(frame["function"] for frame in entry["callers"]): entry for entry in report.named(name)}
    assert len(found) == len(report.named(name))
    return found


@on([model("rdpmc"), model("read"), host("ioctl")])
def test_counts_are_as_without_the_option(machine):
    leaf = by_callers(profile(build("callers.c", "-g"), callers=1, machine=machine).report, "leaf")
    machine.check(leaf["light",], 2, calls=2)
    machine.check(leaf["inlined",], 3)


@pytest.mark.parametrize(
    ("compiler", "flags"), [("gcc", ("-pie", "-fPIE")), ("gcc", ("-no-pie", "-O0")), ("clang", ())]
)
def test_callers_are_named_and_merged_over_threads_and_processes(compiler, flags):
    program = build("callers.c", "-g", *flags, compiler=compiler)
    leaf = by_callers(profile(program, "spread", callers=2).report, "leaf")
    assert {key: (entry["calls"], entry["threads"]) for key, entry in leaf.items()} == {
        ("light", "both"): (6, 3),
        ("inlined", "heavy"): (3, 3),
    }
    entry = leaf["inlined", "heavy"]
    frames = [entry["site"], *entry["callers"]]
    assert [(frame["function"], frame["line"], frame["inlined"]) for frame in frames] == [
        ("leaf", line_of("marker"), False),
        ("inlined", line_of("inlined"), True),
        ("heavy", line_of("heavy"), False),
    ]
    assert {(frame["file"], frame["module"]) for frame in frames} == {(str(SOURCE), str(program))}


def test_table_and_csv():
    report = profile(build("callers.c", "-g"), callers=1).report
    table = " ".join(report.text().split())
    chain = f"at leaf (callers.c:{line_of('marker')}) < light (callers.c:{line_of('light')})"
    assert " leaf 3 " in table
    assert f"| {chain} 2 " in table
    rows = csv.DictReader(report.text("--format", "csv").splitlines())
    values = {"< light" in row["callers"]: row["value"] for row in rows if row["event"] == "page-faults"}
    assert values == {True: "2", False: "3"}


def test_stripped_and_changed_programs_give_offsets(tmp_path):
    program = tmp_path / "app"
    shutil.copy(build("callers.c", "-g"), program)
    named = profile(program, callers=1).report
    offsets = [entry["callers"][0]["offset"] for entry in named["regions"]]

    def unnamed(report):
        frames = [entry["callers"][0] for entry in report["regions"]]
        return [frame["offset"] for frame in frames if frame["function"] is None and frame["line"] is None]

    succeed("objcopy", "--only-keep-debug", program, tmp_path / "symbols")
    succeed("strip", program)
    stripped = Report(RECORDING)
    assert unnamed(stripped) == offsets
    assert f"app+{offsets[0]:#x}" in stripped.text()

    succeed("objcopy", f"--add-gnu-debuglink={tmp_path}/symbols", program)
    assert Report(RECORDING)["regions"] == named["regions"]

    shutil.copy(build("callers.c", "-g", "-O0"), program)
    changed = Report(RECORDING)
    assert unnamed(changed) == offsets
    assert "has changed since the run" in changed.warnings("symbols")[0]


def test_a_cpp_library_keeps_its_destructors_and_is_demangled():
    library = build("callers_library.cpp", "-g", "-shared", "-fPIC")
    result = profile(build("callers_host.c", library), callers=1)
    assert result.stdout == "destroyed\n"
    (caller,) = result.report.region("closing")["callers"]
    assert (caller["function"], caller["module"]) == ("shop::close_early(int)", str(library))


def test_descriptors_stay_the_programs_own():
    program = build("callers_descriptors.c", "-g")
    result = profile(program, callers=4)
    assert result.stdout == succeed(program).stdout
    assert result.report.region("after")["callers"][0]["function"] == "main"
    assert result.report.region("misled")["callers"][0]["function"] == "misleading"


def test_fork_while_other_threads_unwind():
    child = profile(build("callers_forking.c", "-g"), callers=8).report.region("child")
    assert (child["calls"], child["callers"][0]["function"]) == (20, "main")


def test_hooked_functions_leave_no_stub_among_the_callers():
    report = profile(build("callers.c", "-g"), callers=3, function="leaf;light;both").report
    chains = {
        (entry["origin"], *(frame["function"] for frame in entry["callers"])): entry["calls"]
        for entry in report.named("leaf")
    }
    assert chains == {
        ("function", "light", "both", "main"): 2,
        ("function", "inlined", "heavy", "both"): 1,
        ("marker", "light", "both", "main"): 2,
        ("marker", "inlined", "heavy", "both"): 1,
    }
    assert all(("site" in entry) == (entry["origin"] == "marker") for entry in report["regions"])


def test_callers_of_malloc():
    result = profile(build("callers_descriptors.c", "-g"), callers=16, function="malloc")
    assert any("main" in chain for chain in by_callers(result.report, "malloc"))
