"""Programs whose loops are marked with /*R*/ and /*T*/, and how often each loop truly runs."""

import re
import shutil
from collections import Counter
from pathlib import Path

from harness import PROGRAMS, build, succeed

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
    return Path(shutil.copy(build(source, "-g", *flags, compiler=compiler), Path(source).stem)).resolve()


def true_runs(source):
    """For each loop's line, the range from its runs with a trip to all its runs."""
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
    rows = [map(int, row.split()) for row in succeed(build(counting, "-O0", "-w")).stderr.splitlines()]
    return {line: range(least, most + 1) for line, least, most in rows}


def calls_by_name(report):
    calls = Counter()
    for region in report["regions"]:
        calls[region["name"]] += region["calls"]
    return calls
