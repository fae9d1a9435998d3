"""Programs whose whole report is known in advance. They run on every machine, arm64 included."""

from dataclasses import dataclass, field

from harness import build


@dataclass(frozen=True)
class Truth:
    units: int
    calls: int = 1
    inner_calls: int = 0
    threads: int | None = None


@dataclass(frozen=True)
class Scenario:
    source: str
    regions: dict
    flags: tuple = ()
    # One for each `unbalanced` warning: the names of which it must give one.
    unbalanced: tuple = ()
    # Regions that are there too, with counts that cannot be known in advance.
    others: set = field(default_factory=set)

    def __str__(self):
        return self.source.split(".")[0]

    def build(self, *flags, compiler="gcc"):
        return build(self.source, *self.flags, *flags, compiler=compiler)

    def check(self, machine, report):
        assert {region["name"] for region in report["regions"]} - self.others == set(self.regions)
        for name, truth in self.regions.items():
            region = report.region(name)
            machine.check(region, truth.units, truth.calls, truth.inner_calls)
            assert region["unfinished"] == 0
            assert truth.threads in (None, region["threads"])
        warnings = report.warnings("unbalanced")
        assert len(warnings) == len(self.unbalanced), warnings
        for names in self.unbalanced:
            assert any(name in warning for name in names for warning in warnings), warnings


AFTER = {"after": Truth(5)}

THREADS = [
    Scenario("pthreads.c", {"main": Truth(5, threads=1), "worker": Truth(100, calls=4, threads=4)}),
    Scenario("thread_pool.cpp", {"task": Truth(36, calls=12)}),
    Scenario("openmp.c", {"iteration": Truth(18, calls=9, threads=3)}, flags=("-fopenmp",)),
    Scenario(
        "destructors.cpp",
        {
            "body": Truth(1),
            "thread_local": Truth(6, calls=2, threads=2),
            "key": Truth(8, calls=4, threads=2),
            "static": Truth(3),
        },
    ),
]

PROCESSES = [
    Scenario("fork.c", {"before": Truth(3), "child": Truth(7), "both": Truth(6, calls=2, threads=2)}),
    Scenario("raw_clone.c", {"parent": Truth(6, calls=2, threads=1), "child": Truth(7)}),
    Scenario(
        "spawn.c",
        {"parent": Truth(6, calls=2), "vfork": Truth(7), "posix_spawn": Truth(7), "system": Truth(7)},
    ),
    Scenario("exec.c", {"before": Truth(6, calls=2), "after": Truth(7)}),
]

NESTING = [
    Scenario("recursion.c", {"recursive": Truth(10, calls=5)} | AFTER),
    Scenario(
        "stray_end.c", {"outer": Truth(3, inner_calls=1)} | AFTER, unbalanced=(["stray"],), others={"stray"}
    ),
    Scenario(
        "crossed.c",
        {"alpha": Truth(6, calls=2, inner_calls=2), "beta": Truth(12, calls=2, inner_calls=2)} | AFTER,
        unbalanced=(["alpha", "beta"],),
    ),
    Scenario(
        "abandoned_by_longjmp.c",
        {"after": Truth(10, calls=2)},
        unbalanced=(["abandoned"],),
        others={"abandoned"},
    ),
    Scenario(
        "abandoned_by_exception.cpp",
        {"after": Truth(10, calls=2)},
        unbalanced=(["abandoned"],),
        others={"abandoned", "outer"},
    ),
    Scenario("scope.cpp", {"returns": Truth(10)} | AFTER, others={"throws"}),
]

NEIGHBOURS = [Scenario("own_malloc.c", {"work": Truth(10)}, others={"malloc"})]

SCENARIOS = THREADS + PROCESSES + NESTING + NEIGHBOURS

# known_loops.c, for one call: instructions, and calls of children.
KNOWN_LOOPS = {
    "empty": (0, 0),
    "16": (33, 0),
    "100": (201, 0),
    "1000": (2001, 0),
    "with operations": (33, 0),
    "last statement": (33, 0),
    "run-time name": (33, 0),
    "first child": (33, 0),
    "second child": (33, 0),
    "run-time child": (33, 0),
    "parent": (201 + 3 * 33, 3),
    "run-time parent": (201 + 2 * 33, 2),
}


def check_known_loops(report):
    """Every call, the cold first one too, is within 4 instructions, and 4 more for each child call."""
    wrong = {}
    for name, (truth, children) in KNOWN_LOOPS.items():
        count = report.count(name, "instructions")
        assert count["status"] == "measured"
        seen = count["min"], count["max"], count["value"] / report.region(name)["calls"]
        if any(abs(figure - truth) > 4 + 4 * children for figure in seen):
            wrong[name] = f"min, max and mean are {seen}, not {truth}"
    assert wrong == {}
