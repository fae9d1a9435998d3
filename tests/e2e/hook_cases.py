"""Programs whose hooked calls are known in advance, and whose output hooks must not change."""

import shutil
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from harness import PROGRAMS, build

LIBRARY_NAME = "libsample.so"
LIBRARY_FLAGS = (
    "-shared",
    "-fPIC",
    "-s",
    f"-Wl,-soname,{LIBRARY_NAME}",
    f"-Wl,--version-script={PROGRAMS}/hooks/library.map",
)


def calls_at(report, path):
    """The calls of all regions whose path, joined by slashes, matches a glob."""
    return sum(region["calls"] for region in report["regions"] if fnmatchcase("/".join(region["path"]), path))


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    functions: str  # as in PERFREGION_FUNCTION
    calls: dict  # by a glob over the path
    flags: tuple = ()
    arguments: tuple = ()
    settings: dict = field(default_factory=dict)  # by the option's long name
    library: str | None = None  # "linked" or "loaded"
    cpu_flag: str | None = None
    # Whether there may be other regions, unfinished calls and warnings.
    untidy: bool = False

    def __str__(self):
        return self.name

    @property
    def all_settings(self):
        return ({"function": self.functions} if self.functions else {}) | self.settings

    def install(self, directory, *flags, compiler="gcc"):
        """Puts the program, and the library that it needs, in a folder."""
        linked = []
        if self.library:
            library = build("hooks/library.c", *LIBRARY_FLAGS, *flags, compiler=compiler)
            shutil.copy(library, Path(directory, LIBRARY_NAME))
            linked = ["-Wl,-rpath,$ORIGIN", *([library] if self.library == "linked" else [])]
        program = build(f"hooks/{self.source}", *self.flags, *flags, *linked, compiler=compiler)
        return Path(shutil.copy(program, Path(directory, self.name))).resolve()

    def check(self, report):
        found = {"/".join(region["path"]): region["calls"] for region in report["regions"]}
        calls = {path: calls_at(report, path) for path in self.calls}
        assert calls == self.calls, (found, report.warnings())
        assert report.warnings("no-match") == []
        if not self.untidy:
            assert sum(found.values()) == sum(calls.values()), found
            assert not any(region["unfinished"] for region in report["regions"])
            assert report.warnings("refused") + report.warnings("unbalanced") == []


def each_once(name, source, calls, **options):
    """A case that hooks just the functions that its paths end in."""
    functions = ";".join(dict.fromkeys(path.split("/")[-1].lstrip("*") for path in calls))
    return Case(name, source, functions, calls, **options)


def of_library(name, functions, calls, *flags):
    return Case(name, "uses_library.c", functions, calls, flags, library="linked")


STEPS = {"local_step": 3, "step_one": 5, "step_two": 7}
PATTERNS = [
    each_once("pie", "functions.c", STEPS, flags=("-fPIE", "-pie")),
    each_once("no-pie", "functions.c", STEPS, flags=("-fno-pie", "-no-pie")),
    each_once("unoptimised", "functions.c", STEPS, flags=("-O0",)),
    Case("glob", "functions.c", "step_*", {"step_one": 5, "step_two": 7}),
    Case("overlapping-patterns", "functions.c", "*_step;step_???;step_one", STEPS),
    Case("main", "functions.c", "main;step_one", {"main": 1, "main/step_one": 5}),
    Case("clones", "clones.c", "scale;first_of", {"scale*": 6, "first_of*": 3}),
    Case("overloads", "names.cpp", "db::find", {"db::find*": 3}),
    Case("one-overload", "names.cpp", "db::find(char const*)", {"db::find*": 2}),
    Case("mangled", "names.cpp", "_ZN2db4findEi", {"*find*": 1}),
    Case("members", "names.cpp", "db::Index::*", {"db::Index::probe*": 4, "db::Index::operator()*": 8}),
    Case("operator", "names.cpp", "db::Index::operator()", {"db::Index::operator()*": 8}),
    Case("template", "names.cpp", "db::twice", {"*db::twice*": 48}),
    Case("one-instance", "names.cpp", "db::twice<double>", {"*db::twice*": 32}),
    Case("anonymous-namespace", "names.cpp", "hidden", {"*hidden*": 64}),
]

SAMPLES = {
    "sample_inner": 2,
    "sample_outer": 3,
    "sample_outer/sample_inner": 3,
    "sample_tiny": 4,
    "sample_versioned*": 11,
    "sample_chosen": 7,
}
RELOADED = {"sample_outer": 3, "sample_outer/sample_inner": 3, "sample_chosen": 3}
LIBRARIES = [
    of_library("lazy-plt", "sample_*@libsample", SAMPLES, "-Wl,-z,lazy"),
    of_library("no-plt", f"sample_*@{LIBRARY_NAME}", SAMPLES, "-fno-plt", "-Wl,-z,now,-z,relro"),
    of_library(
        "program-and-library", "sample_*", SAMPLES | {"sample_of_the_program": 1}, "-fno-pie", "-no-pie"
    ),
    of_library("versions", "sample_versioned", {"sample_versioned*": 11}),
    of_library("ifunc", "sample_chosen", {"sample_chosen": 7}),
    each_once("reloaded", "reloads.c", RELOADED, library="loaded"),
    Case(
        "libc",
        "uses_libc.c",
        "work;malloc;free;read;memcpy",
        {"work": 50, "work/malloc": 50, "work/free": 50, "work/read": 50, "work/memcpy": 50, "read": 1},
        flags=("-fno-builtin", "-U_FORTIFY_SOURCE"),
        untidy=True,
    ),
]

KINDS = ("integers", "doubles", "extended", "complex", "words", "reals", "large", "varargs", "errno")
VALUES = {f"pass_{kind}": 2 for kind in KINDS}
REGISTERS = [
    Case("values", "values.c", "pass_*", VALUES, ("-lm",)),
    Case("values-in-laps", "values.c", "", {}, ("-lm",), settings={"lap": "pass_*"}, untidy=True),
    each_once("vectors", "vectors.c", {"blend": 3}),
    each_once("ipa-ra", "scratch_registers.c", {"frugal": 3}, flags=("-fipa-ra",)),
]

THROWN = {"rethrower": 4, "rethrower/passer": 4, "rethrower/passer/thrower": 4, "after": 4}
CHAIN = {"first": 3, "first/second": 3, "first/second/last": 3}
CHILDREN = {"by_fork": 1, "by_vfork": 1, "by_spawn": 1, "leaf": 4}


def tail_calls(name, count, **options):
    calls = CHAIN | {"is_even": count // 2 + 1, "is_even/is_odd": count // 2}
    return each_once(name, "tail_calls.c", calls, arguments=(count,), **options)


CONTROL = [
    each_once("exceptions", "exceptions.cpp", THROWN),
    each_once("own-unwinder", "exceptions.cpp", THROWN, flags=("-static-libgcc", "-static-libstdc++")),
    Case("longjmp", "jumps.c", "catcher;passer;jumper;after", {"catcher": 3000, "after": 1}, untidy=True),
    each_once("thread-ends", "thread_ends.cpp", {"outer": 2, "outer/inner": 2}),
    each_once("backtrace", "backtraces.c", {"outer": 2, "outer/inner": 2}),
    tail_calls("tail-calls", 100),
    each_once("recursion", "recursive.c", {"fibonacci": 177, "descend": 10001}),
    each_once("fibers", "fibers.c", {"*ping": 3, "*pong": 3, "after": 1}),
    each_once("children", "children.c", CHILDREN),
    Case("children-in-libc", "children.c", "by_*;leaf;fork;vfork;posix_spawn;execve", CHILDREN, untidy=True),
    each_once("threads", "threads.c", {"step": 4000}),
    Case(
        "with-markers",
        "mixed.c",
        "middle;leaf",
        {"outside": 1} | {f"outside/middle{rest}": 3 for rest in ("", "/inside", "/inside/leaf", "/leaf")},
    ),
    Case("lap", "laps.c", "", {"lap:next_batch": 5}, settings={"lap": "next_batch"}, untidy=True),
]


def split(name, scenario, function, source, calls):
    """`calls` is by the value."""
    by_path = {f"{function}[[]{value}]": count for value, count in calls.items()}
    return Case(name, "split.cpp", function, by_path, ("-g",), (scenario,), {"split": source})


SPLIT = [
    split("split-on-stack", "types", "typed", "arg9", {-2: 1}),
    split(
        "split-by-text",
        "bad",
        "text",
        "arg1:string",
        {"(null)": 2, "(unreadable)": 6, "across": 2, "end": 2, "xxxx...": 2},
    ),
    split("split-past-limit", "one-thread", "number", "arg1", {"other": 744 * 3, "*[0-9]": 256 * 3}),
    Case(
        "split-reloaded",
        "reloads.c",
        "sample_outer",
        {"sample_outer[[](unreadable)]": 2, "sample_outer[[](null)]": 1},
        settings={"split": "arg1:string"},
        library="loaded",
    ),
    Case(
        "split-values",
        "values.c",
        "pass_*",
        {"pass_*": 2 * len(KINDS)},
        ("-lm",),
        settings={"split": "arg1:string"},
    ),
]

PORTABLE = PATTERNS + LIBRARIES + REGISTERS + CONTROL + SPLIT

WIDE = {"avx": ("-mavx", "-DBYTES=32"), "avx512f": ("-mavx512f", "-DBYTES=64")}
HOST_ONLY = [
    tail_calls("million-tail-calls", 1_000_000, settings={"events": "time"}),
    each_once("endbr", "functions.c", STEPS, flags=("-fcf-protection=branch",), cpu_flag="sse2"),
    *(each_once(cpu, "vectors.c", {"blend": 3}, flags=flags, cpu_flag=cpu) for cpu, flags in WIDE.items()),
    *(
        each_once(f"ipa-ra-{cpu}", "scratch_registers.c", {"frugal": 3}, flags=flags, cpu_flag=cpu)
        for cpu, flags in WIDE.items()
    ),
]

# Instructions a call, its return included.
KNOWN = {"loop_16": 34, "loop_1000": 2002, "child": 102, "parent": 312}
KNOWN_FUNCTIONS = Case(
    "known",
    "known_functions.c",
    ";".join(KNOWN),
    {"loop_16": 12, "loop_1000": 12, "parent": 12, "parent/child": 36},
)


def check_known_functions(report):
    KNOWN_FUNCTIONS.check(report)
    for name, truth in KNOWN.items():
        count = report.count(name, "instructions")
        assert truth - 4 <= count["min"] <= count["max"] <= truth + 4, (name, count)
