"""Trees that describe PMUs as the kernel does, and what `perfregion list` makes of them."""

import re
from pathlib import Path

from harness import PERFREGION, succeed
from machines import model

INTEL_FORMAT = {
    "event": "config:0-7",
    "umask": "config:8-15",
    "edge": "config:18",
    "inv": "config:23",
    "cmask": "config:24-31",
    "ldlat": "config1:0-15",
}


def describe_pmu(name, number, fields=INTEL_FORMAT, events=None, **files):
    """Adds a PMU to ./sysfs, and returns the environment that selects that tree."""
    files["type"] = number
    files |= {f"format/{key}": value for key, value in fields.items()}
    files |= {f"events/{key}": value for key, value in (events or {}).items()}
    write_tree(Path("sysfs", name), files)
    return {"PERFREGION_SYSFS": Path("sysfs").resolve()}


def describe_hybrid():
    """Both core types claim every CPU, since the model moves a thread between them on one."""
    describe_pmu("cpu_atom", 10, cpus="0-4095")
    return describe_pmu("cpu_core", 4, cpus="0-4095") | {"PERFREGION_CPU": "GenuineIntel-6-97"}


def write_tree(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")


def listing(*arguments, env=None, machine=None):
    """Each entry's text by its name. The model opens any raw code, and is the default."""
    text = succeed(*(machine or model()).require().prefix, PERFREGION, "list", *arguments, env=env).stdout
    return dict(re.findall(r"^  (\S+) +(.*)$", re.sub(r"\n {6,}", " ", text), re.MULTILINE))
