"""--split: a region for each value of an argument."""

import csv
import io
import platform
import shutil
from collections import Counter

import pytest
from harness import PERFREGION, build, need, run, succeed
from machines import HOSTS, MODELS, Machine, host, model, on, with_report
from test_rules import by_name


def program():
    return build("hooks/split.cpp", "-g", "-fcf-protection=none")


def profile(*arguments, machine=None, **settings):
    result = (machine or host()).profile(program(), *arguments, settings=settings)
    assert result.stdout == "done\n"
    return result.report


def calls(report, function):
    """By the text in the brackets."""
    prefix = f"{function}["
    return {
        name[len(prefix) : -1]: n for name, n in by_name(report, "calls").items() if name.startswith(prefix)
    }


@pytest.mark.parametrize(
    ("argument", "value"),
    [(1, -2), (2, 2**16 - 2), (3, -2), (4, 2**32 - 2), (5, -2), (6, 2**64 - 2), (9, -2)],
)
def test_the_type_gives_width_and_sign(argument, value):
    assert calls(profile("types", function="typed", split=f"arg{argument}"), "typed") == {str(value): 1}


def with_arguments(debug, **settings):
    return host().profile(build("hooks/arguments.c", debug), settings=settings).report


def test_integers_are_found_among_other_arguments():
    sources = ["arg9", "after_padding=arg10", "one_integer=arg1", "variadic=arg2"]
    floats = ["after_long_double", "after_nine_doubles", "after_complex", "before_long_double"]
    functions = [*floats, "after_padding", "one_integer", "variadic"]
    report = with_arguments("-g", function=functions, split=sources, ops=sources)
    assert by_name(report, "ops") == {f"{name}[77]": 77 for name in functions}


@pytest.mark.parametrize("option", ["split", "ops"])
def test_an_argument_that_cannot_be_found_is_refused(option):
    sources = {option: ["one_integer=arg2", "after_structure=arg9"]}
    report = with_arguments("-g", function=["one_integer", "after_structure"], **sources)
    refusals = " ".join(report.warnings("refused"))
    assert f"lacks the argument that --{option} names" in refusals
    assert ("is on the stack" in refusals) == (platform.machine() == "x86_64")


@pytest.mark.parametrize(("function", "option"), [("one_int*", "split"), ("one_integer", "ops")])
def test_a_glob_or_bare_ops_keeps_a_function_that_lacks_the_argument(function, option):
    report = with_arguments("-g", function=function, **{option: "arg2"})
    assert by_name(report, "ops") == {"one_integer": 1}


def test_line_tables_alone_do_not_show_an_argument_to_be_missing():
    assert calls(with_arguments("-g1", function="one_integer", split="arg1"), "one_integer") == {"77": 1}


@pytest.mark.parametrize("more", [{}, {"callers": 2}], ids=str)
def test_a_signal_handlers_calls_are_counted(more):
    settings = {"function": "text;tick", "split": "text=arg1:string"} | more
    found = by_name(host().profile(build("hooks/handler_calls.c", "-g"), settings=settings).report, "calls")
    assert (found["tick"], found["text[handler]"]) == (201, 200)


def test_a_value_with_a_semicolon_is_named_with_a_question_mark():
    result = run(PERFREGION, "run", "-f", "f", "--every", "f[SELECT 1;]=2", "true")
    assert result.returncode == 125
    assert "--every: 'f[SELECT 1' ends at a ;" in result.stderr
    assert "'f[SELECT 1?]=2'" in result.stderr
    texts = ["SELECT 1;", "SELECT 2;"] * 4
    report = profile("texts", *texts, function="text", split="arg1:string", every="text[SELECT 1?]=2")
    assert calls(report, "text") == {"SELECT 1;": 2, "SELECT 2;": 4}


def test_size_classes_go_by_their_lower_bounds():
    expected = {
        0: 1,
        1: 1,
        2: 2,
        4: 2,
        8: 1,
        512: 2,
        1024: 1,
        2**62: 1,
        -1: 1,
        -2: 1,
        -4: 2,
        -8: 1,
        -(2**63): 1,
    }
    report = profile("sizes", function="number", split="arg1:log2")
    assert calls(report, "number") == {str(bound): n for bound, n in expected.items()}
    assert calls(profile("types", function="typed", split="arg6:log2"), "typed") == {str(2**63): 1}


SPLITS = {
    "arg2": ["-1", "0", "1"],
    "arg1:log2": ["64", "128", "256"],
    "arg3:string": ["a", "a much longer text than the first", ""],
}


def check_counts(report, split, plain):
    """`plain` has the same calls in one region."""
    shortest = plain.count("work", "instructions")["min"]
    assert shortest == pytest.approx(207, abs=2)
    for label, more in zip(SPLITS[split], (0, 200, 600), strict=True):
        count = report.count(f"work[{label}]", "instructions")
        assert count["min"] == count["max"] == shortest + more
    around, expected = (r.count("around", "instructions") for r in (report, plain))
    assert [around[key] for key in ("min", "max")] == [expected[key] for key in ("min", "max")]


@pytest.mark.parametrize("split", SPLITS)
@on([*MODELS, Machine("simulator", "simulate")])
def test_counts_are_as_without_it(machine, split):
    plain = profile("counts", machine=machine, function="work")
    report = profile("counts", machine=machine, function="work", split=split)
    assert calls(report, "work") == dict.fromkeys(SPLITS[split], 12)
    check_counts(report, split, plain)


@pytest.mark.parametrize("split", ["arg2", "arg3:string"])
def test_with_other_options(split):
    options = {"machine": model(), "function": "work", "ops": "arg1", "every": "work=2"}
    plain, report = profile("counts", **options), profile("counts", split=split, **options)
    check_counts(report, split, plain)
    for label, turns in zip(SPLITS[split], (100, 200, 400), strict=True):
        region = report.region(f"work[{label}]")
        assert (region["calls"], region["skipped_calls"], region["ops"]) == (6, 6, 6 * turns)


def test_series_callers_and_one_value_thinned():
    variables = {"FUNCTION": "work", "SPLIT": "work=arg2", "SERIES": 1, "CALLERS": 1, "EVERY": "work[0]=4"}
    env = {f"PERFREGION_{name}": value for name, value in variables.items()}
    report = with_report(run(*host().preloaded(program(), "counts"), env=env)).report
    assert calls(report, "work") == {"-1": 12, "0": 3, "1": 12}
    region = report.region("work[1]")
    assert "counts" in region["callers"][0]["function"]
    assert len(region["series"]) == 12


@on(HOSTS)
def test_page_faults_are_not_ours(machine):
    plain = profile("counts", machine=machine, function="work").count("around", "page-faults")["value"]
    for split in SPLITS:
        report = profile("counts", machine=machine, function="work", split=split)
        assert report.count("around", "page-faults")["value"] == pytest.approx(plain, abs=1)


@pytest.mark.parametrize("scenario", ["bad", "no-copies"])
def test_bad_pointers(scenario):
    report = profile(scenario, function="text", split="arg1:string")
    assert calls(report, "text") == {"(null)": 2, "(unreadable)": 6, "across": 2, "end": 2, "xxxx...": 2}


def test_a_filter_that_forbids_every_way_to_ask():
    report = profile("no-asking", function="text", split="arg1:string")
    assert calls(report, "text") == {"(null)": 2, "(unreadable)": 12}


def test_long_texts_are_cut_between_characters():
    texts = ["x" * 200, "x" * 201, "x" * 3000, "x" * 199 + "é", "x" * 197 + "😀", "x" * 196 + "😀!", "other"]
    assert calls(profile("texts", *texts, function="text", split="arg1:string"), "text") == {
        "x" * 200: 1,
        "x" * 200 + "...": 2,
        "x" * 199 + "...": 1,
        "x" * 197 + "...": 1,
        "x" * 196 + "😀...": 1,
        '"other"': 1,
    }


def test_text_stays_text():
    texts = ["two\nlines", "\x1b[31mred", "</script><b>bold", 'a,"b";c', "bad\udcff"]
    report = profile("texts", *texts, function="text", split="arg1:string")
    assert set(texts[:-1]) < set(calls(report, "text"))
    assert len(report["regions"]) == len(texts)
    table = report.text("--all")
    assert "\x1b" not in table
    assert "two\nlines" not in table
    assert "</script><b>" not in report.text("--format", "html")
    rows = list(csv.DictReader(io.StringIO(report.text("--format", "csv"))))
    assert any('text[a,"b";c]' in row.values() for row in rows)
    for form in ("table", "json", "csv", "html"):
        report.text("--format", form).encode()  # fails unless it was UTF-8


def test_text_in_folded_stacks():
    machine = Machine("simulator", "simulate")
    options = {"function": "text", "split": "arg1:string", "hot-event": "instructions"}
    folded = profile("texts", "a;b\nc 1", machine=machine, **options).text("--format", "folded")
    lines = [line for line in folded.splitlines() if "text[" in line]
    assert {line.count(";") for line in lines} == {1}
    assert all(line.rpartition(" ")[2].isdigit() for line in folded.splitlines())


@pytest.mark.parametrize(("scenario", "threads"), [("one-thread", 1), ("threads", 4)])
def test_later_values_go_to_other(scenario, threads):
    found = calls(profile(scenario, function="number", split="arg1"), "number")
    assert found.pop("other") == (1000 - 256) * 3 * threads
    assert Counter(found.values()) == {3 * threads: 256}


def test_recursion_tail_calls_exceptions_and_longjmp():
    report = profile("shapes", function="descend;first;last;leave", split="arg1")
    assert {"/".join(r["path"]): (r["calls"], r["unfinished"]) for r in report["regions"]} == {
        "descend[2]": (1, 0),
        "descend[2]/descend[1]": (1, 0),
        "descend[2]/descend[1]/descend[0]": (1, 0),
        "descend[1]": (1, 0),
        "descend[1]/descend[0]": (1, 0),
        "first[0]": (2, 0),
        "first[0]/last[1]": (2, 0),
        "first[1]": (2, 0),
        "first[1]/last[2]": (2, 0),
        "leave[0]": (3, 0),
        "leave[1]": (3, 0),
        "leave[2]": (0, 3),
        "last[7]": (1, 0),
    }


def test_only_the_named_function_and_not_its_lap():
    report = profile("shapes", function="first;last", lap="last", split="last=arg1")
    assert set(by_name(report, "calls")) == {"first", "lap:last", "last[1]", "last[2]", "last[7]"}


def test_a_long_chain_of_tail_calls_is_cut_with_a_warning():
    chain = build("hooks/tail_calls.c", "-g")
    result = host().profile(chain, "100", settings={"function": "is_even;is_odd", "split": "arg1"})
    assert result.stdout == succeed(chain, "100").stdout
    assert sum(by_name(result.report, "calls").values()) == 7
    assert result.report.warnings("limit")[0].startswith("dropped 94 hooked calls")


def test_a_forked_child():
    assert calls(profile("forks", function="number", split="arg1"), "number") == {"1": 2, "2": 1, "3": 1}


def test_a_warm_call_makes_no_system_call():
    need(shutil.which("strace"), "strace")

    def system_calls(repeats):
        command = host("auto").counting("time").preloaded(program(), "repeats", repeats)
        env = {"PERFREGION_FUNCTION": "number", "PERFREGION_SPLIT": "arg1"}
        return succeed("strace", *command, env=env).stderr.count("\n")

    system_calls(1)  # later runs have a recording to replace
    assert system_calls(20_000) < system_calls(100) + 50


def test_sqlite_statements():
    need(shutil.which("sqlite3"), "sqlite3")
    settings = {"function": "sqlite3_prepare_v2", "split": "arg2:string"}
    result = host().profile("sqlite3", ":memory:", "select 1", "select 2", "select 1", settings=settings)
    assert result.stdout == "1\n2\n1\n"
    found = calls(result.report, "sqlite3_prepare_v2")
    assert (found["select 1"], found["select 2"]) == (2, 1)


def test_what_cannot_be_split_is_refused():
    (warning,) = profile("shapes", function="last", split="arg1:string").warnings("refused")
    assert "is no pointer" in warning
    report = (
        host()
        .profile(build("hooks/clones.c", "-g"), settings={"function": "*@clones", "split": "arg1"})
        .report
    )
    assert any("which --split reads" in warning for warning in report.warnings("refused"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            ["-f", "f", "--split", "return"],
            "--split: cannot split by 'return'; use argN, argN:string or argN:log2",
        ),
        (["-f", "f", "--split", "f=arg1:text"], "cannot split by 'arg1:text'"),
        (["--lap", "f", "--split", "arg1"], "applies to the calls of --function"),
    ],
    ids=range(3),
)
def test_bad_sources(options, message):
    result = run(PERFREGION, "run", *options, "true")
    assert result.returncode == 125
    assert message in result.stderr
