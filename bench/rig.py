"""What the benchmarks share: a build, compiled programs, and reports."""

import json
import os
import platform
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / os.environ.get("BUILD", "build")
PERFREGION = BUILD / "bin/perfregion"
PROGRAMS = ROOT / "tests/programs"
REPEATS = 3

Word = str | Path


def prepare() -> None:
    """Installs what is missing and builds, with progress on standard error."""
    for command in (["install-packages", "build", "model", "test", "bench"], ["build", "-DBUILD_TESTING=ON"]):
        subprocess.run([f"{ROOT}/scripts/{command[0]}", *command[1:]], stdout=sys.stderr, check=True)


def output_of(*command: Word) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout


def compiled(source: Path, *flags: str, compiler: str = "gcc") -> Path:
    """Compiles into the working directory."""
    program = Path.cwd() / "".join([source.stem, *flags, compiler])
    output_of(compiler, "-O2", f"-I{ROOT}/markers", source, *flags, "-o", program)
    return program


def debian_source(package: str) -> Path:
    """Unpacks the makers' archive. Few machines have apt's lists of source packages, so it gets its own."""
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    line = "deb-src $(REPO_URI) $(RELEASE) main"
    wanted = ["Identifier: Packages", f"Release: {release}", "Component: main"]
    lines = output_of("apt-get", "indextargets", "--format", line, *wanted).splitlines()
    Path("sources.list").write_text("\n".join(sorted(set(lines))))
    Path("lists/partial").mkdir(parents=True)
    apt = [
        "apt-get",
        f"-oDir::Etc::SourceList={Path.cwd()}/sources.list",
        f"-oDir::Etc::SourceParts={os.devnull}",
        f"-oDir::State::Lists={Path.cwd()}/lists",
        f"-oDir::Cache={Path.cwd()}",
    ]
    output_of(*apt, "update")
    output_of(*apt, "source", "--download-only", package)
    folder = Path(package)
    folder.mkdir()
    output_of("tar", "xf", *Path().glob(f"{package}_*.orig.tar.?z"), "-C", folder, "--strip-components=1")
    return folder


def cost(*command: Word) -> list[str]:
    """The least wall time of a few runs in milliseconds, and the peak resident memory in MiB."""
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        # Through time(1), since a child of this process would inherit its peak.
        output_of("sh", "-c", '/usr/bin/time -f %M -o peak "$@" > /dev/null', "sh", *command)
        times.append(time.perf_counter() - start)
    return [f"{1000 * min(times):.0f}", f"{int(Path('peak').read_text()) / 1024:.1f}"]


def regions(recording: Word) -> dict[str, Any]:
    report = json.loads(output_of(PERFREGION, "report", recording, "--format", "json"))
    return {region["name"]: region for region in report["regions"]}


def print_table(rows: list[list[str]]) -> None:
    """Prints Markdown, with the first row as the heading."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |")
