"""The real clients of other tools' markers."""

import functools
from dataclasses import replace
from pathlib import Path

from clients import nvtx_headers
from harness import BUILD, PROGRAMS, build, need

VENV = BUILD / "venv"
CLIENTS = PROGRAMS / "adapters"


def need_likwid():
    need(Path("/usr/include/likwid-marker.h").exists(), "likwid")


def need_nvtx():
    need(nvtx_headers(VENV), "nvtx: run scripts/install-python")


def client(name, *flags, **options):
    if name in ("likwid", "misuse"):
        need_likwid()
    if name == "nvtx":
        need_nvtx()
    libraries = {"likwid": ["-llikwid"], "misuse": ["-llikwid", "-lpapi"]}
    libraries |= dict.fromkeys(["papi", "papi_levels"], ("-lpapi",))
    return build(CLIENTS / f"{name}.c", *flags, *nvtx_headers(VENV), *libraries.get(name, []), **options)


def payload_client():
    """Built with the headers of NVTX's current version, where the other clients have an older one."""
    folder = next(VENV.glob("lib/*/site-packages/nvidia/cu13/include"), None)
    need(folder, "nvidia-nvtx: run scripts/install-python")
    return build(CLIENTS / "nvtx_payloads.c", f"-isystem{folder}")


@functools.cache
def units():
    """Known work, to link into a program in another language."""
    return build(CLIENTS / "units.c", "-c", "-fPIC")


def allowing(machine, instructions):
    """For markers whose way to the library leaves so many instructions in each call."""
    return replace(machine, slack=machine.slack + instructions) if machine.kind != "host" else machine
