"""The program's stacks: how little of them we use, calls that leave them oddly, and who walks them."""

import re
import shutil

import pytest
from harness import PERFREGION, PROGRAMS, build, need, succeed
from machines import HOSTS, RECORDING, host, model, on
from reports import Report

# As docs/reference/limits.md has it. The test program's own frames are within it too.
MOST_STACK = 1536
BOUND_NOW = "-Wl,-z,now"  # or the loader's frames would count


def calls_by_path(report):
    return {"/".join(region["path"]): (region["calls"], region["unfinished"]) for region in report["regions"]}


def run_with_little_room(machine, events, env=None):
    program = build("stacks/little_room.c", "-g", BOUND_NOW)
    settings = {"function": "hooked", "lap": "lapped"}
    report = machine.profile(program, MOST_STACK, events=events, settings=settings, env=env).report
    assert sum(region["calls"] for region in report.named("hooked")) == 3 * 322


@on(HOSTS)
@pytest.mark.parametrize(
    "env", [{}, {"PERFREGION_CALLERS": 32, "PERFREGION_SERIES": 1}], ids=["plain", "most"]
)
def test_markers_and_hooks_need_little_stack(machine, env):
    run_with_little_room(machine, "page-faults,task-clock", env)


@pytest.mark.slow
def test_multiplexed_counters_need_little_stack():
    events = "instructions,cycles,branches,branch-misses,L1-dcache-loads,L1-dcache-stores,page-faults"
    run_with_little_room(model(), events)


@on(HOSTS)
@pytest.mark.parametrize("callers", [[], [2]], ids=["plain", "callers"])
def test_a_region_that_grows_its_stack_has_all_its_faults(machine, callers):
    program = build("stacks/growing.c", BOUND_NOW, "-fno-stack-clash-protection")
    report = machine.profile(program, settings={"function": "grow;descend", "callers": callers}).report
    names = ("grow", "descend", "marked", "marked descent")
    assert {name: report.count(name, "page-faults")["value"] for name in names} == dict.fromkeys(names, 64)


def test_starting_touches_no_more_of_the_stack_than_the_loader_does():
    program = build("stacks/untouched.c")
    result = host().profile(program, settings={"function": "main", "callers": 2})
    # The stack starts at a random place in its page, and the loader goes deeper for a preloaded library.
    assert int(result.stdout) <= int(succeed(program).stdout) + 2


@on([host("mapped"), host("read")])
@pytest.mark.parametrize("flags", [(), ("-fexceptions",)], ids=["jumps", "landing-pads"])
def test_pthread_exit_and_cancellation_end_the_calls_that_they_leave(machine, flags):
    functions = "main;exits;is_cancelled;tail_calls;replaced;cleans_up;within;handler;jumps"
    result = machine.profile(build("stacks/thread_exits.c", *flags), settings={"function": functions})
    assert result.stdout == "done\n"
    paths = ("main", "exits", "is_cancelled", "tail_calls", "tail_calls/replaced", "cleans_up")
    paths += ("cleans_up/within", "cleans_up/handler")
    assert calls_by_path(result.report) == dict.fromkeys(paths, (1, 0)) | {"jumps": (0, 1)}
    assert result.report.count("exits", "page-faults")["value"] >= 100
    assert result.report.count("is_cancelled", "page-faults")["value"] >= 200


@pytest.mark.parametrize("flags", [(), ("-static-libgcc", "-static-libstdc++")], ids=["shared", "static"])
@pytest.mark.parametrize("higher", [0, 1])
@pytest.mark.parametrize("on_thread", [0, 1])
def test_fibers_are_counted_and_named(flags, higher, on_thread):
    program = build("stacks/throwing_fibers.cpp", *flags)
    result = host().profile(program, higher, on_thread, settings={"function": "schedule;step;after"})
    assert result.stdout == "caught\n"
    assert calls_by_path(result.report) == {
        "schedule": (1, 0),
        "schedule/step": (2, 0),
        "schedule/after": (1, 0),
    }
    (warning,) = result.report.warnings("fibers")
    assert '"step"' in warning
    assert result.report.warnings("unbalanced") == []


@on(HOSTS)
def test_calls_that_end_on_another_thread_are_named(machine):
    program = build("stacks/changes_thread.cpp", "-std=c++20")
    report = machine.profile(program, settings={"function": "travels"}).report
    assert calls_by_path(report) == {
        "scope": (0, 3),
        "scope/inside": (3, 0),
        "travels": (0, 3),
        "later": (6, 0),
    }
    assert sorted(warning.split(" (")[0] for warning in report.warnings("unbalanced")) == [
        'function "travels" has 3 calls that ended on another thread',
        'region "scope" has 3 calls that ended on another thread',
    ]


@pytest.mark.parametrize(
    "flags",
    [
        (),
        ("-DWITH_LIBUNWIND", "-DUNW_LOCAL_ONLY", "-lunwind"),
        ("-DWITH_LIBUNWIND", "-lunwind-generic", "-lunwind"),
    ],
    ids=["libgcc", "libunwind", "libunwind-generic"],
)
def test_backtraces_in_c_have_no_frame_of_ours(flags):
    program = build("stacks/walkers.c", *flags)
    result = host().profile(program, settings={"function": "main;outer;middle;inner"})
    assert result.stdout == succeed(program).stdout
    assert calls_by_path(result.report)["main/outer/middle/inner"] == (2, 0)


@pytest.mark.parametrize(("compiler", "source"), [("gfortran", "walkers.f90"), ("rustc", "walkers.rs")])
def test_backtraces_in_other_languages_have_no_frame_of_ours(compiler, source):
    def without_numbers(text):
        return re.sub(r"0x[0-9a-f]+|\(\d+\)", "", text)

    need(shutil.which(compiler), compiler)
    succeed(compiler, "-g", PROGRAMS / "stacks" / source, "-o", "walkers")
    variables = {"RUST_BACKTRACE": "full", "PERFREGION_FUNCTION": "outer;inner"}
    plain = succeed("./walkers", env=variables).stderr
    hooked = succeed(*host().preloaded("./walkers"), env=variables).stderr
    assert "outer" in plain
    assert without_numbers(hooked) == without_numbers(plain)
    assert calls_by_path(Report(RECORDING)) == {"outer": (1, 0), "outer/inner": (1, 0)}


def test_callers_need_not_wait_for_the_loader():
    report = host().profile(build("stacks/holds_the_loader.c", "-g"), settings={"callers": 2}).report
    assert report.region("meanwhile")["callers"][0]["function"] == "main"


def test_the_program_does_not_see_our_unwinder():
    report = host().profile(build("stacks/sees_no_unwinder.c", "-g"), settings={"callers": 2}).report
    assert report.region("work")["callers"][0]["function"] == "main"


def test_callers_under_the_simulator_draw_no_complaint():
    need(shutil.which("valgrind"), "valgrind")
    options = ("--mode", "simulate", "--callers", 2, "-o", RECORDING)
    result = succeed(PERFREGION, "run", *options, build("callers.c", "-g"))
    assert not re.search(r"^(--|==)\d+", result.stderr, re.MULTILINE)
    assert {entry["callers"][0]["function"] for entry in Report(RECORDING).named("leaf")} == {
        "light",
        "inlined",
    }
