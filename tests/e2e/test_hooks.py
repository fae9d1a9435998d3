"""Hooked functions: the right calls are counted, and the program behaves as it does without us."""

import platform
import shutil
from pathlib import Path

import pytest
from harness import PERFREGION, build, run, succeed
from hook_cases import CONTROL, HOST_ONLY, LIBRARIES, LIBRARY_NAME, PORTABLE, REGISTERS, calls_at
from machines import RECORDING, host, model, with_report


def hooked(*command, machine=None, env=None, **settings):
    """Runs a command plainly and hooked, checks that it did the same, and returns the report."""
    plain = succeed(*command, env=env)
    result = (machine or host()).profile(*command, settings=settings, env=env)
    assert result.stdout == plain.stdout
    return result.report


def check(case, machine, compiler="gcc"):
    if case.cpu_flag and case.cpu_flag not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"needs a CPU with {case.cpu_flag}")
    program = case.install(".", compiler=compiler)
    settings = case.all_settings
    if "events" in settings:
        machine = machine.counting(settings.pop("events"))
    case.check(hooked(program, *case.arguments, machine=machine, **settings))


@pytest.mark.parametrize("case", PORTABLE + HOST_ONLY, ids=str)
def test_case(case):
    check(case, host())


@pytest.mark.slow
@pytest.mark.parametrize("case", REGISTERS + CONTROL, ids=str)
def test_case_with_rdpmc(case):
    check(case, model())


@pytest.mark.parametrize("case", [CONTROL[0], LIBRARIES[0]], ids=str)
def test_case_with_a_bare_preload(case):
    program = case.install(".")
    result = with_report(run(*host().preloaded(program), env={"PERFREGION_FUNCTION": case.functions}))
    assert (result.stdout, result.stderr) == (succeed(program).stdout, "")
    case.check(result.report)


def test_the_clones_are_clones():
    symbols = succeed("nm", build("hooks/clones.c")).stdout
    assert "scale.constprop" in symbols
    assert "first_of.isra" in symbols


def test_names_from_a_separate_debug_file():
    shutil.copy(build("hooks/functions.c", "-g"), "app")
    succeed("objcopy", "--only-keep-debug", "app", "app.debug")
    succeed("objcopy", "--strip-all", "--add-gnu-debuglink=app.debug", "app")
    assert hooked("./app", function="local_step").region("local_step")["calls"] == 3


def test_the_files_on_disk_do_not_change():
    case = LIBRARIES[2]
    files = [case.install("."), Path(LIBRARY_NAME)]
    before = [(file.read_bytes(), file.stat().st_mtime_ns) for file in files]
    case.check(hooked(files[0], function=case.functions))
    assert [(file.read_bytes(), file.stat().st_mtime_ns) for file in files] == before


def test_a_lap_holds_the_work_between_two_calls():
    host().check(hooked(build("hooks/laps.c"), lap="next_batch").region("lap:next_batch"), 15, calls=5)


def test_a_function_may_be_hooked_and_be_a_lap():
    report = hooked(build("hooks/laps.c"), lap="next_batch", function="next_batch")
    assert (calls_at(report, "lap:next_batch"), calls_at(report, "lap:next_batch/next_batch")) == (5, 6)


@pytest.mark.parametrize(("source", "ops"), [("arg1", 15), ("return", 150)])
def test_a_lap_takes_its_operations_from_the_call_that_begins_it(source, ops):
    assert hooked(build("hooks/laps.c"), lap="next_batch", ops=source).region("lap:next_batch")["ops"] == ops


# The last call's ninth argument and result are -1, which is no operations.
@pytest.mark.parametrize("flags", [(), ("-g",)], ids=["plain", "dwarf"])
@pytest.mark.parametrize(("source", "ops"), [("arg2", 55), ("arg9", 900), ("return", 90)])
def test_operations(source, ops, flags):
    report = hooked(build("hooks/batches.c", *flags), function="process_batch", ops=source)
    host().check(report.region("process_batch"), 55, calls=10)
    assert (report.region("process_batch")["ops"], report.region("marked")["ops"]) == (ops, 10)


@pytest.mark.parametrize("name", ["process_batch", "marked"])
@pytest.mark.parametrize(
    ("settings", "rounds"),
    [
        ({"skip": 7}, [{8}, {9}, {10}]),
        ({"every": 5}, [{1}, {6, 7, 8, 9, 10}]),
        ({"skip": 2, "every": 4}, [{3}, {7, 8, 9, 10}]),
    ],
    ids=["skip", "every", "both"],
)
def test_calls_left_out(name, settings, rounds):
    """The nth call makes n page faults. One call of each round is measured."""
    hooks = {"function": name} if name == "process_batch" else {}
    report = hooked(build("hooks/batches.c"), env={"PERFREGION_SERIES": 1}, **settings, **hooks)
    measured = [call["counts"]["page-faults"] for call in report.region(name)["series"]]
    assert all(faults in calls for faults, calls in zip(measured, rounds, strict=True))
    host().check(report.region(name), sum(measured), calls=len(measured))
    assert {option: report[option] for option in settings} == settings
    assert report.region(name)["skipped_calls"] == 10 - len(measured)
    assert len(report.warnings("sampled")) == 1


def refusal_of(report, name):
    return " ".join(warning for warning in report.warnings("refused") if name in warning)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="on arm64 a patch is one instruction")
@pytest.mark.parametrize(("name", "reason"), [("too_short", "short"), ("loops_to_start", "jump")])
def test_what_cannot_be_patched_is_refused_and_the_rest_go_on(name, reason):
    report = hooked(build("hooks/awkward.c"), function=[name, "neighbour", "fine"])
    assert reason in refusal_of(report, name).replace(name, "")
    assert report.paths == {("neighbour",), ("fine",)}
    assert report.warnings("no-match") == []


@pytest.mark.parametrize("name", ["who_called", "_setjmp", "__sigsetjmp"])
def test_what_uses_its_return_address_is_handled_or_refused(name):
    report = hooked(build("hooks/awkward.c"), function=[name, "fine"])
    assert refusal_of(report, name) or calls_at(report, name) >= 1
    assert calls_at(report, "fine") == 2


@pytest.mark.parametrize("option", ["function", "lap"])
def test_a_pattern_that_matches_nothing_gets_the_nearest_names(option):
    report = hooked(build("hooks/functions.c"), **{option: ["step_onr", "local_step"]})
    (warning,) = report.warnings("no-match")
    assert "step_onr" in warning
    assert "step_one" in warning
    assert calls_at(report, "*local_step") > 0


def test_an_inlined_function_is_traced_to_where_it_went():
    (warning,) = hooked(build("hooks/functions.c", "-g"), function="folded_away").warnings("no-match")
    assert "inlined" in warning
    assert "step_two" in warning


def test_a_pattern_is_matched_once_any_process_matches_it():
    report = hooked("sh", "-c", f"{build('hooks/functions.c')}; true", function="step_one")
    assert (report.region("step_one")["calls"], report.warnings("no-match")) == (5, [])


def test_a_bare_preload_says_in_one_line_that_nothing_matched():
    result = succeed(*host().preloaded(build("hooks/functions.c")), env={"PERFREGION_FUNCTION": "step_onr"})
    assert result.stderr.count("\n") == 1
    assert "step_onr" in result.stderr


def test_flags_win_over_variables():
    variables = {"PERFREGION_FUNCTION": "step_two", "PERFREGION_SKIP": "many", "PERFREGION_EVERY": 2}
    report = hooked(build("hooks/functions.c"), env=variables, function="step_one", skip=1)
    assert (report.paths, report.region("step_one")["calls"]) == ({("step_one",)}, 2)


@pytest.mark.parametrize(
    ("options", "variables", "words"),
    [
        ("--skip -1", {}, "--skip: '-1'"),
        ("--every 0", {}, "--every: '0'"),
        ("--callers 33", {}, "--callers: '33'"),
        ("-f main --ops arg0", {}, "--ops: cannot"),
        ("--ops return", {}, "nothing is hooked"),
        ("--function=", {}, "--function is empty"),
        ("--mode read", {"PERFREGION_EVERY": "x"}, "PERFREGION_EVERY: 'x'"),
        ("--interval 100", {}, "needs a unit"),
        ("--interval -1s", {}, "is negative"),
        *((f"--interval {time}", {}, "is not a time from 100us") for time in ("99us", "25h", "nans", "ms")),
        ("--interval 1s --lap read", {}, "cannot go with"),
    ],
)
def test_bad_settings_are_refused_before_the_program_starts(options, variables, words):
    result = run(PERFREGION, "run", "-o", RECORDING, *options.split(), "touch", "ran", env=variables)
    assert (result.returncode, list(Path().iterdir())) == (125, [])
    assert words in result.stderr
