"""--loop: its counts, its place among other regions, and what it refuses."""

import re
import shutil
from pathlib import Path

import pytest
from harness import LIBRARY, PERFREGION, PROGRAMS, ROOT, build, run, succeed
from loop_cases import built, calls_by_name, listed_loops, loop_at
from machines import MODELS, RECORDING, host, model, on, with_report
from reports import Report
from test_figures import FOUR_EVENTS

KNOWN = "loops/known.c"
AROUND = "loops/around.cpp"
REFUSED = "loops/refused.c"
MAPPED = host("mapped")
REPEAT = f"loop:{loop_at(AROUND, 'repeat')}"


def by_address(program, function):
    (row,) = listed_loops(program, function)
    return f"{row.address}@{program.name}"


def known_loops(program):
    """With the instructions of one trip."""
    lines = {loop_at(KNOWN, name): each for name, each in {"plain": 3, "calling": 5, "outer": 23}.items()}
    return lines | {by_address(program, "cramped"): 3}


def check_known_loops(report, program, trips):
    for name, each in known_loops(program).items():
        region = report.region(f"loop:{name}")
        assert (region["calls"], region["origin"]) == (3, "loop")
        assert region["counts"]["instructions"]["value"] == 3 * trips * each
    inner = report.region(f"loop:{loop_at(KNOWN, 'inner')}")
    assert inner["path"] == ["around", f"loop:{loop_at(KNOWN, 'outer')}", inner["name"]]
    assert (inner["calls"], inner["counts"]["instructions"]["value"]) == (3 * trips, 3 * trips * 20)


@on(MODELS)
@pytest.mark.parametrize("trips", [1, 12])
def test_known_loops(machine, trips):
    program = built(KNOWN, "-fcf-protection=none")
    loops = [*known_loops(program), loop_at(KNOWN, "inner")]
    report = machine.profile(program, trips, events=FOUR_EVENTS, settings={"loop": loops}).report
    check_known_loops(report, program, trips)
    plain = machine.profile(program, trips, events=FOUR_EVENTS).report
    for event in ("instructions", "branches"):
        assert report.count("around", event)["value"] == plain.count("around", event)["value"]


def test_known_loops_simulated_with_their_lines_and_their_functions_hooked():
    program = built(KNOWN, "-fcf-protection=none")
    loops = ";".join([*known_loops(program), loop_at(KNOWN, "inner")])
    command = [PERFREGION, "run", "-m", "simulate", "-o", RECORDING, "--hot", "--loop", loops]
    command += ["-e", "instructions,branches,L1-dcache-loads"]
    report = with_report(run(*command, program, 1000)).report
    check_known_loops(report, program, 1000)
    for region in report["regions"]:
        by_function = {row["function"]: row["count"] for row in region["hot"]["instructions"]["functions"]}
        assert sum(by_function.values()) == region["counts"]["instructions"]["self"]
        assert "[unattributed]" not in by_function

    hooked = with_report(run(*command, "-f", "calling;nested", program, 1000)).report
    assert ("around", "calling", f"loop:{loop_at(KNOWN, 'calling')}") in hooked.paths
    for event in ("instructions", "branches", "L1-dcache-loads"):
        assert hooked.count("around", event)["value"] == report.count("around", event)["value"]


def test_a_run_costs_little_more_than_a_hooked_call():
    def cost(define, settings):
        program = build(ROOT / "bench/pair_cost.c", define)
        result = model().profile(program, events=FOUR_EVENTS, settings=settings(program))
        assert [region["calls"] for region in result.report["regions"]] == [60]
        return float(result.stdout) - float(succeed(*model().prefix, program).stdout)

    call = cost("-DHOOKED_CALLS", lambda _: {"function": "hooked"})
    assert 20 < cost("-DLOOP_RUNS", lambda program: {"loop": by_address(program, "looping")}) <= 1.25 * call


@pytest.mark.parametrize(
    "settings", [{}, {"every": 3}, {"callers": 3}, {"hot-event": "page-faults"}], ids=str
)
def test_registers_flags_and_the_red_zone_are_kept(settings):
    program = built("loops/state.c")
    report = MAPPED.profile(program, settings={"loop": by_address(program, "carry")} | settings).report
    assert sum(region["calls"] + region["skipped_calls"] for region in report["regions"]) == 64


def around(*arguments, compiler="gcc", loops=("repeat",), **settings):
    program = built(AROUND, "-std=c++20", "-rdynamic", "-ldl", compiler=compiler)
    settings["loop"] = [loop_at(AROUND, name) for name in loops]
    result = MAPPED.profile(program, *arguments, settings=settings)
    assert result.stdout == succeed(program, *arguments).stdout
    return result.report


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_loops_nest_with_functions_and_markers(compiler):
    report = around("nests", compiler=compiler, loops=["outer", "inner"], function=["nests", "touch"], skip=0)
    outer, inner = (f"loop:{loop_at(AROUND, name)}" for name in ("outer", "inner"))
    path = ["nests", outer, "marker", inner, "touch"]
    assert [(region["path"], region["calls"]) for region in report["regions"]] == [
        (path[:depth], calls) for depth, calls in enumerate([1, 1, 3, 3, 9], 1)
    ]
    assert report.count(inner, "page-faults")["value"] == 9
    assert not report.warnings("refused")


def test_threads():
    assert around("threads").region(REPEAT)["calls"] == 3


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("function", ["touch", "repeat"])
def test_an_exception_finishes_the_call(compiler, function):
    report = around("throws", compiler=compiler, function=function)
    assert (report.region(REPEAT)["calls"], report.region(REPEAT)["unfinished"]) == (2, 0)
    assert report.region("deeper")["path"] == ["deeper"]


def test_pthread_exit_finishes_the_call():
    assert around("exits-thread").region(REPEAT)["calls"] == 1


@pytest.mark.parametrize(("scenario", "later"), [("longjmp", "later"), ("longjmp-deeper", "deeper")])
def test_regions_after_longjmp(scenario, later):
    report = around(scenario)
    assert report.paths == {(REPEAT,), (later,)}
    assert report.count(later, "page-faults")["value"] == 1
    assert (report.region(REPEAT)["calls"], report.count(REPEAT, "page-faults")["value"]) == (2, 3)


def test_longjmp_from_a_signal_stack_finishes_the_call():
    report = around("longjmp-from-handler")
    assert report.paths == {(REPEAT,), ("later",)}
    assert (report.region(REPEAT)["calls"], report.region(REPEAT)["unfinished"]) == (2, 0)


def test_longjmp_within_the_loops_own_frame():
    report = around("longjmp-within", loops=["same frame"])
    assert {(*region["path"], region["calls"]) for region in report["regions"]} == {
        (f"loop:{loop_at(AROUND, 'same frame')}", 1),
        ("later", 1),
    }


@pytest.mark.parametrize("scenario", ["backtrace", "forks", "fiber"])
def test_the_program_notices_nothing(scenario):
    assert around(scenario).region(REPEAT)["calls"] == 1


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_coroutine_ends_the_call_when_it_suspends(level):
    source = "loops/coroutine.cpp"
    outer, inner = (loop_at(source, comment) for comment in ("yields", "between yields"))
    report = MAPPED.profile(built(source, "-std=c++20", level), settings={"loop": [outer, inner]}).report
    assert calls_by_name(report) == {f"loop:{outer}": 11, f"loop:{inner}": 10}


def test_callers_are_those_of_the_function():
    (region,) = around("nests", loops=["outer"], callers=2).named(f"loop:{loop_at(AROUND, 'outer')}")
    assert region["callers"][0]["function"] == "main"


@pytest.mark.parametrize("suffix", ["", "@library_c"])
def test_a_library_that_is_loaded_twice(suffix):
    library = built("loops/library.c", "-shared", "-fPIC")
    name = loop_at("loops/library.c", "library") + suffix
    program = built(AROUND, "-std=c++20", "-rdynamic", "-ldl")
    report = MAPPED.profile(program, "library", library, settings={"loop": name}).report
    assert (report.region(f"loop:{name}")["calls"], report.warnings("no-match")) == (2, [])


def test_a_bare_preload_leaves_the_file_as_it_is():
    program = built(KNOWN)
    before = program.read_bytes()
    settings = {"PERFREGION_LOOP": f"{loop_at(KNOWN, 'plain')};known.c:2", "PERFREGION_OUTPUT": RECORDING}
    succeed(program, 5, env=settings | {"LD_PRELOAD": LIBRARY})
    report = Report(RECORDING)
    assert report.region(f"loop:{loop_at(KNOWN, 'plain')}")["calls"] == 3
    assert "no loop matches 'known.c:2'" in report.warnings("no-match")[0]
    assert program.read_bytes() == before


@pytest.mark.parametrize(
    "form", ["{}", "loops/{}", "./{}", str(PROGRAMS / "loops/{}"), "{}:5:", "{}@known_c"]
)
def test_a_place_as_people_write_it(form):
    text = form.format(loop_at(KNOWN, "plain"))
    assert (
        MAPPED.profile(built(KNOWN), 5, settings={"loop": text}).report.region(f"loop:{text}")["calls"] == 3
    )


@pytest.mark.parametrize("text", ["known.c", "known.c:", "known.c:0", ":12", "12", "0x@app"])
def test_what_is_no_place_is_refused_before_the_program_runs(text):
    result = run(PERFREGION, "run", "--loop", text, "touch", "ran")
    assert (result.returncode != 0, Path("ran").exists()) == (True, False)
    assert "FILE:LINE" in result.stderr


def test_a_stripped_program_by_address():
    program = built(KNOWN)
    (row,) = listed_loops(program, "calling")
    succeed("strip", program)
    within, outside = (f"{int(row.address, 16) + offset:#x}@{program.name}" for offset in (1, -1))
    report = MAPPED.profile(program, 5, settings={"loop": [within, outside, loop_at(KNOWN, "plain")]}).report
    assert calls_by_name(report)[f"loop:{within}"] == 3
    by_place, by_line = report.warnings("no-match")
    assert f"the nearest loop is {row.address}@{program.name}" in by_place
    assert "no debug information: build it with -g" in by_line


def complaint(comment):
    program = built(REFUSED)
    name = loop_at(REFUSED, comment)
    result = MAPPED.profile(program, settings={"loop": name})
    assert (result.stdout, result.report.named(f"loop:{name}")) == (succeed(program).stdout, [])
    (message,) = (message for message in result.report.warnings() if f"{name}'" in message)
    return message


@pytest.mark.parametrize(
    ("comment", "words"),
    [
        ("unrolled", "optimised away"),
        ("unrolled within", f"optimised away.*nearest loops are {loop_at(REFUSED, 'around unrolled')}"),
        ("partly unrolled", "optimised away in 'fixed_size'.*by its address"),
        ("no loop", "no loop on that line; the nearest loops are refused.c:"),
        ("hidden table", "jump table.*cannot be resolved.*-f.*--lap"),
        ("stack", "stack pointer.*-f 'moves_the_stack'.*--lap"),
        ("return address", "reads its return address"),
    ],
)
def test_refusals(comment, words):
    assert re.search(words, complaint(comment))


@pytest.mark.parametrize("comment", ["body", "lowered"])
def test_a_line_of_the_body_and_a_stack_pointer_that_the_rules_miss(comment):
    name = loop_at(REFUSED, comment)
    assert MAPPED.profile(built(REFUSED), settings={"loop": name}).report.region(f"loop:{name}")["calls"] == 1


def test_an_ambiguous_file_name():
    for folder in ("first", "second"):
        Path(folder).mkdir()
        Path(f"{folder}/same.c").write_text(f"void {folder}(volatile int n) {{\n    while (n) --n;\n}}\n")
    Path("main.c").write_text("void first(int), second(int);\nint main(void) { first(3); second(3); }\n")
    succeed("gcc", "-g", "-O2", "main.c", "first/same.c", "second/same.c")
    report = MAPPED.profile("./a.out", settings={"loop": ["same.c:2", "first/same.c:2"]}).report
    assert report.paths == {("loop:first/same.c:2",)}
    assert re.search("ambiguous.*first/same.c and .*second/same.c", report.warnings("no-match")[0])


def test_the_listing():
    program = built(KNOWN, "-fcf-protection=none")
    outer, inner = listed_loops(program, "nested")
    assert (outer.depth, outer.name) == (0, loop_at(KNOWN, "outer"))
    assert (inner.depth, inner.name) == (1, loop_at(KNOWN, "inner"))
    assert [listed_loops(program, name)[0].how for name in ("calling", "cramped")] == ["edges", "copy"]
    (row,) = listed_loops(built(REFUSED), "moves_the_stack")
    assert (row.how, "stack pointer" in row.remarks) == ("refused", True)


def test_every_loop_of_a_system_library():
    """xz is stripped, so its loops go by address."""
    shutil.copy(PROGRAMS / "loops/shapes.c", "input")
    listing = succeed(PERFREGION, "functions", "--loops", "xz", "*@liblzma").stdout
    loops = re.findall(r"^  (?:edges|copy) +\w+ +(\S+)", listing, re.MULTILINE)
    command = ["sh", "-c", "xz -9 < input | tee packed | xz -d | cmp - input && cksum packed"]
    result = MAPPED.profile(*command, events="time", settings={"loop": loops})
    assert result.stdout == succeed(*command).stdout
    assert len(calls_by_name(result.report)) > 3
