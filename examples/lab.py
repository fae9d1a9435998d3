"""What the examples share: their options, the sources of counts, tables, plots and targets."""

import argparse
import functools
import json
import os
import platform
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))
import rig
from rig import BUILD, PERFREGION, ROOT, Word, output_of

Key = TypeVar("Key")
ARMBOX = ROOT / "tests/armbox/armbox"
CROSS_COMPILER = "aarch64-linux-gnu-gcc"


@dataclass(frozen=True)
class Job:
    """A program, what else its compiler is given, its arguments, and options of `run` by their long names."""

    program: Path
    arguments: Sequence[object]
    options: Mapping[str, str]
    flags: tuple[Word, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    stdout: str
    recording: Path

    @functools.cached_property
    def report(self) -> Any:
        return json.loads(output_of(PERFREGION, "report", self.recording, "--format", "json"))

    @property
    def regions(self) -> dict[str, Any]:
        return {region["name"]: region for region in self.report["regions"]}

    def count(self, region: str, event: str, key: str = "value") -> float:
        count = self.regions[region]["counts"][event]
        if count[key] is None:
            sys.exit(f"{event} is {count['status']} in {region}: see `perfregion report {self.recording}`")
        return float(count[key])


@functools.cache
def compiled(compiler: str, program: Path, *flags: Word) -> Path:
    binary = fresh(program.stem)
    output_of(compiler, "-O2", "-D_GNU_SOURCE", f"-I{ROOT}/markers", program, *flags, "-o", binary)
    return binary


def fresh(stem: str) -> Path:
    """A name that the working directory does not have yet."""
    return Path.cwd() / f"{stem}-{len(os.listdir())}"


@dataclass(frozen=True)
class Source:
    """Where figures come from. Every table and plot bears its label."""

    name: str
    label: str
    prefix: Sequence[Word] = ()
    options: Mapping[str, str] = field(default_factory=dict)

    def run(self, jobs: Mapping[Key, Job]) -> dict[Key, Result]:
        return {key: self.run_one(job) for key, job in jobs.items()}

    def run_one(self, job: Job) -> Result:
        binary, recording = compiled("gcc", job.program, *job.flags), fresh("recording")
        options = {**job.options, **self.options, "output": str(recording)}
        words = [f"--{name}" if name == "series" else f"--{name}={value}" for name, value in options.items()]
        variables = [f"{name}={value}" for name, value in job.environment.items()]
        command: list[Word] = [PERFREGION, "run", *words, "--", binary, *map(str, job.arguments)]
        return Result(output_of(*self.prefix, "env", *variables, *command), recording)


class Armbox(Source):
    """Runs all its jobs in one boot, with a bare LD_PRELOAD of the cross-built library."""

    def run(self, jobs: Mapping[Key, Job]) -> dict[Key, Result]:
        shared = fresh("guest")
        shared.mkdir()
        library = arm64_library()
        shutil.copy(library, shared)
        shutil.copy(library.with_name("perfregion-planner"), shared)
        sysroot = "--sysroot=" + output_of(ARMBOX, "--sysroot").strip()
        # The guest works in its own memory: the shared folder is slow.
        script = ["set -e", "cp * /tmp", "mkdir /tmp/out"]
        for number, job in enumerate(jobs.values()):
            binary = compiled(CROSS_COMPILER, job.program, sysroot, *job.flags)
            shutil.copy(binary, shared)
            options = {**job.options, "output": f"/tmp/out/{number}"}
            variables = [f"PERFREGION_{name.upper()}={value}" for name, value in options.items()]
            command = ["env", "LD_PRELOAD=/tmp/libperfregion.so", *variables, f"/tmp/{binary.name}"]
            script.append(f"{shlex.join([*command, *map(str, job.arguments)])} > /tmp/out/{number}.stdout")
        (shared / "script").write_text("\n".join([*script, "tar -C /tmp -cf out.tar out"]))
        output_of(ARMBOX, "--dir", shared, "--timeout", "7200", "--", "sh", "script")
        output_of("tar", "-C", shared, "-xf", shared / "out.tar")
        return {
            key: Result((shared / f"out/{number}.stdout").read_text(), shared / f"out/{number}")
            for number, key in enumerate(jobs)
        }


def arm64_library() -> Path:
    tree = BUILD / "examples/arm64"
    options = ["-DPERFREGION_BUILD_CLI=OFF", "-DBUILD_TESTING=OFF"]
    output_of("cmake", "-S", ROOT, "-B", tree, "--toolchain", ARMBOX.with_name("toolchain.cmake"), *options)
    output_of("cmake", "--build", tree, "--parallel", str(os.cpu_count()))
    return tree / "lib/libperfregion.so"


HARDWARE = Source("hardware", "this machine's hardware counters")
CLOCK = Source("clock", "this machine's real time, with no counters", options={"events": "time"})
MODEL = Source("steppmu", "steppmu, a MODEL of an x86-64 PMU", prefix=[BUILD / "bin/steppmu", "--"])
GUEST = Armbox("armbox", "armbox, the arm64 perf driver on an EMULATED CPU")
SIMULATOR = Source("simulate", "--mode simulate, SIMULATED caches", options={"mode": "simulate"})


@functools.cache
def countable() -> list[str]:
    """What this machine may count: some of software, kernel, hardware and rdpmc."""
    return output_of(compiled("gcc", rig.PROGRAMS / "countable.c")).split()


def works(source: Source) -> bool:
    if source is GUEST:
        debian_12 = platform.freedesktop_os_release().get("VERSION_CODENAME") == "bookworm"
        tools = all(map(shutil.which, (CROSS_COMPILER, "qemu-system-aarch64", "cpio")))
        return debian_12 and platform.machine() == "x86_64" and tools
    if source is MODEL:
        return (BUILD / "bin/steppmu").exists() and "software" in countable()
    if source is SIMULATOR:
        return any(BUILD.glob("lib/perfregion/*-linux"))
    return source is CLOCK or "hardware" in countable()


class Experiment:
    """Reads the command line, builds, and moves to a new folder for the example under the build folder."""

    def __init__(self, script: str, about: str | None, size: int | None = None) -> None:
        parser = argparse.ArgumentParser(description=about)
        scale = parser.add_mutually_exclusive_group()
        scale.add_argument("--quick", action="store_true", help="the smallest sizes, and no plot")
        scale.add_argument("--full", action="store_true", help="the published sizes")
        names = [source.name for source in (HARDWARE, CLOCK, MODEL, GUEST, SIMULATOR)]
        parser.add_argument("--source", action="append", choices=names, help="use only this; repeatable")
        parser.add_argument("--no-build", action="store_true", help="use the build folder as it is")
        parser.add_argument("--output", type=Path, help="where to make the example's folder")
        if size:
            parser.add_argument("size", nargs="?", type=int, default=size, help=f"{size} by default")
        self.options = parser.parse_args()
        if not self.options.no_build:
            rig.prepare()
        self.folder = Path(script).resolve().parent
        work = (self.options.output or BUILD / "examples") / f"{self.folder.name}.out"
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)
        os.chdir(work)
        self.targets: list[bool] = []

    def scaled(self, quick: Key, default: Key, full: Key) -> Key:
        return quick if self.options.quick else full if self.options.full else default

    def sources(self, *stand_ins: Source) -> list[Source]:
        """The hardware where there is some, or else those stand-ins that work here."""
        named = self.options.source
        if named:
            wanted = [source for source in (HARDWARE, *stand_ins) if source.name in named]
        else:
            wanted = [HARDWARE] if works(HARDWARE) else list(stand_ins)
        for source in wanted:
            if not works(source):
                print(f"\nLeft out, since it does not run here: {source.label}.")
        return list(filter(works, wanted))

    def target(self, claim: str, found: str, met: bool, source: Source) -> None:
        print(f"{'met' if met else 'MISSED'}: {claim}: {found} ({source.name})")
        self.targets.append(met)

    def plot(self, name: str, panels: int, draw: Callable[[Sequence[Any]], None]) -> None:
        """Gives `draw` a row of axes, and saves them."""
        if self.options.quick:
            return
        try:
            from matplotlib.figure import Figure  # slow to load
        except ImportError:
            print("\nNo plot: sudo apt install python3-matplotlib")
            return

        figure = Figure(figsize=(5.5 * panels, 4.5), layout="constrained")
        draw(figure.subplots(1, panels, squeeze=False)[0])
        figure.savefig(f"{name}.png")
        print(f"\nPlot: {Path.cwd() / name}.png")

    def finish(self) -> None:
        """Exits with 1 if a target was missed."""
        if not self.targets:
            print("\nNo target could be judged with these sources.")
        sys.exit(0 if all(self.targets) else 1)


def table(title: str, source: Source, rows: list[list[str]]) -> None:
    print(f"\n{title}\nSource: {source.label}.\n")
    rig.print_table(rows)
    print()
