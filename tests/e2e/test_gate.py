"""The manual's recipe for CI, run as it is written there."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, PERFREGION, ROOT, build, need, run

# The edits share one baseline.
pytestmark = pytest.mark.xdist_group("gate")


def recipe():
    """The commands for the baseline, and those for a change."""
    section = (ROOT / "docs/guides/diff.md").read_text().split("## A gate in CI")[1].split("\n## ")[0]
    return re.findall(r"(?:^    .*\n)+", section, re.MULTILINE)


def run_in(folder, commands, program, **variables):
    shutil.copy(program, folder / "bench")
    path = f"{PERFREGION.parent}:{os.environ['PATH']}"
    return run("sh", "-ec", commands, cwd=folder, env={"PATH": path, **variables})


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    need((BUILD / "lib/perfregion").exists(), "valgrind, when the project is built")
    folder = tmp_path_factory.mktemp("main")
    result = run_in(folder, recipe()[0], build("gated.c"))
    assert result.returncode == 0, result.stderr
    return folder / "baseline.json"


def judge(edit, baseline):
    folder = Path("a checkout with a longer path")
    folder.mkdir()
    shutil.copy(baseline, folder)
    return run_in(folder, recipe()[1], build("gated.c", f"-D{edit}"), FILLER="x" * 1234)


@pytest.mark.parametrize(
    ("edit", "gate"),
    [
        ("WIDER_ITEMS", "L1-dcache-load-misses"),
        ("ONE_MORE_CALL", "calls"),
        ("UNPREDICTABLE_BRANCH", "branch-misses"),
    ],
)
def test_a_regression_fails_its_own_gate(baseline, edit, gate):
    result = judge(edit, baseline)
    assert result.returncode == 1, result.stdout + result.stderr
    assert re.findall(r"Gate (\S+)=\S+ failed", result.stderr) == [gate]


def test_a_harmless_edit_passes(baseline):
    result = judge("HARMLESS", baseline)
    assert result.returncode == 0, result.stdout + result.stderr
