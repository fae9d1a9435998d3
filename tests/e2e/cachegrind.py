"""Cachegrind's counts for each line, with the simulator's default geometry."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

GEOMETRY = ["--I1=32768,8,64", "--D1=32768,8,64", "--LL=8388608,16,64"]
# Chasing joins conditional blocks, and so counts instructions that the program does not run.
COMMAND = ["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--vex-guest-chase=no", *GEOMETRY]
EVENTS = {"instructions": "Ir", "L1-dcache-load-misses": "D1mr"}


def lines_of(output: Path, function: str) -> dict[str, Counter[int]]:
    """For each of EVENTS, the counts by line number in that function and what is inlined in it."""
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    names: list[str] = []
    inside = False
    for row in output.read_text().splitlines():
        if row.startswith("events:"):
            names = row.split()[1:]
        elif row.startswith("fn="):
            inside = row == f"fn={function}"
        elif inside and row[:1].isdigit():
            line, *values = map(int, row.split())
            for name, value in zip(names, values, strict=False):
                counts[name][line] += value
    return {event: +counts[name] for event, name in EVENTS.items()}


def our_lines(region: dict[str, Any], event: str) -> Counter[int]:
    """The same from a region of a report, in which main calls that function."""
    counts: Counter[int] = Counter()
    for entry in region["hot"][event]["lines"]:
        if entry["function"] != "main":
            counts[entry["line"]] += entry["count"]
    return counts
