"""Folders include each other in one direction only."""

import graphlib
import re
from collections import defaultdict

import pytest
from harness import ROOT


def includes(path):
    return re.findall(r'^#include "([^"]+)"', path.read_text(), re.MULTILINE)


def folder_graph(tops, depth):
    graph = defaultdict(set)
    for path in (path for top in tops for path in (ROOT / top).rglob("*.?pp")):
        folder = path.relative_to(ROOT).parent.parts[:depth]
        graph[folder] |= {tuple(name.split("/")[:-1][:depth]) for name in includes(path)} - {folder}
    return graph


@pytest.mark.parametrize(
    ("tops", "depth"),
    [
        (["common", "events", "binary", "planner", "preload", "cli"], 1),
        (["preload"], 2),
        (["binary"], 2),
        (["cli"], 2),
    ],
)
def test_no_folders_include_each_other_in_a_circle(tops, depth):
    graph = folder_graph(tops, depth)
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) > 3


def test_the_library_reads_no_file_of_code():
    assert folder_graph(["preload"], 1)[("preload",)] == {("common",), ("events",)}


def test_the_command_is_a_pipeline():
    stages = ["recording", "profile", "report", "formats", "run", "commands"]
    for (*_, folder), used in folder_graph(["cli"], 2).items():
        if folder in stages:
            assert {other[1] for other in used if other[0] == "cli"} <= set(stages[: stages.index(folder)])
