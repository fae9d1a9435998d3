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
# Whatever CPU perfregion is told of, the model plays none.
PLAIN = {"STEPPMU_CPU": "plain"}
# The kernel lists these where a core has them, as every Neoverse core does.
ARM_EVENTS = {
    "br_mis_pred": 0x10,
    "cpu_cycles": 0x11,
    "l2d_cache": 0x16,
    "l2d_cache_refill": 0x17,
    "ll_cache_rd": 0x36,
    "ll_cache_miss_rd": 0x37,
    "op_retired": 0x3A,
    "op_spec": 0x3B,
    "stall_slot_backend": 0x3D,
    "stall_slot_frontend": 0x3E,
    "stall_slot": 0x3F,
}


def describe_pmu(name, number, fields=INTEL_FORMAT, events=None, **files):
    """Adds a PMU to ./sysfs, and returns the environment that selects that tree."""
    files["type"] = number
    files |= {f"format/{key}": value for key, value in fields.items()}
    files |= {f"events/{key}": value for key, value in (events or {}).items()}
    write_tree(Path("sysfs", name), files)
    return {"PERFREGION_SYSFS": Path("sysfs").resolve()}


def describe_cpu(cpu):
    """A CPU with one type of core, for the model to play."""
    if cpu.startswith("Arm"):
        events = {name: f"event={code:#06x}" for name, code in ARM_EVENTS.items()}
        env = describe_pmu("armv8_pmuv3_0", 4, {"event": "config:0-15"}, events, cpus="0-4095")
    elif cpu.startswith("AuthenticAMD"):
        env = describe_pmu("cpu", 4, INTEL_FORMAT | {"event": "config:0-7,32-35"})
    else:
        env = describe_pmu("cpu", 4)
    return env | {"PERFREGION_CPU": cpu}


def describe_hybrid(cpu=None):
    """The model plays `cpu`, or else is plain while perfregion takes it for Alder Lake.

    Both core types claim every CPU, since the model moves a thread between them on one.
    """
    describe_pmu("cpu_atom", 10, cpus="0-4095")
    env = describe_pmu("cpu_core", 4, cpus="0-4095")
    return env | ({"PERFREGION_CPU": cpu} if cpu else PLAIN | {"PERFREGION_CPU": "GenuineIntel-6-97"})


def write_tree(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")


def listing(*arguments, env=None, machine=None):
    """Each entry's text by its name. The plain model opens any raw code, and is the default."""
    env = env if machine else PLAIN | (env or {})
    text = succeed(*(machine or model()).require().prefix, PERFREGION, "list", *arguments, env=env).stdout
    return dict(re.findall(r"^  (\S+) +(.*)$", re.sub(r"\n {6,}", " ", text), re.MULTILINE))
