"""What the tests of loops share: their programs, and how often each loop truly runs."""

import re
import shutil
from collections import Counter, namedtuple
from pathlib import Path

from harness import PERFREGION, PROGRAMS, build, succeed

Row = namedtuple("Row", "how address depth name remarks")

COUNTERS = """
#include <stdio.h>
static long runs_[9999], with_trips_[9999], fresh_[9999];
static void run_(int line) { ++runs_[line]; fresh_[line] = 1; }
static void trip_(int line) { with_trips_[line] += fresh_[line]; fresh_[line] = 0; }
__attribute__((destructor)) static void tell_(void) {
    for (int i = 0; i < 9999; ++i)
        if (runs_[i]) fprintf(stderr, "%d %ld %ld\\n", i, with_trips_[i], runs_[i]);
}
"""


def built(source, *flags, compiler="gcc"):
    """A copy with debug information that is newer than its source, as a user's is."""
    return Path(
        shutil.copy(build(source, "-g", *flags, compiler=compiler), Path(source).name.replace(".", "_"))
    ).resolve()


def true_runs(source):
    """For each line with /*R*/, the range from its runs with a trip to all its runs."""
    lines = []
    for number, line in enumerate((PROGRAMS / source).read_text().splitlines(), 1):
        if "/*R*/" in line and not line.startswith("//"):
            loop = number
        is_marked = re.search(r"/\*[RT]\*/", line) and not line.startswith("//")
        lines.append(
            line.replace("/*R*/", f"run_({loop});").replace("/*T*/", f"trip_({loop});") if is_marked else line
        )
    counting = Path("counting" + Path(source).suffix).resolve()
    counting.write_text(COUNTERS + "\n".join(lines))
    rows = [map(int, row.split()) for row in succeed(build(counting, "-O0", "-w", "-lm")).stderr.splitlines()]
    return {line: range(least, most + 1) for line, least, most in rows}


def calls_by_name(report):
    calls = Counter()
    for region in report["regions"]:
        calls[region["name"]] += region["calls"]
    return calls


def loop_at(source, comment):
    """FILE:LINE of the line with that comment."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if f"/* {comment} */" in line)
    return f"{Path(source).name}:{number}"


def listed_loops(program, *pattern):
    """The rows of `functions --loops`: how it is probed, its address, its depth, its name and the remarks."""
    listing = succeed(PERFREGION, "functions", "--loops", program, *pattern).stdout
    rows = re.findall(r"^  (\w+) +(0x\w+)( +)(\S+)(?:  # (.*))?$", listing, re.MULTILINE)
    return [
        Row(how, address, (len(address) + len(gap) - 11) // 2, name, remarks)
        for how, address, gap, name, remarks in rows
    ]
