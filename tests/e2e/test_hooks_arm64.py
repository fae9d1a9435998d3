"""The hooks' cases on arm64, in one boot."""

import re
import shutil

import pytest
from guest import COMPILER, Guest
from harness import succeed
from hook_cases import KNOWN_FUNCTIONS, PORTABLE, Case, check_known_functions
from machines import MODES, model
from other_tools import allowing, client

pytestmark = pytest.mark.xdist_group("arm64")


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("guest"))

    def add(name, case, mode):
        program = case.install(guest.directory, guest.sysroot, compiler=COMPILER)
        command = [f"/tmp/{program.name}", *case.arguments]
        guest.add_command(f"{name}-plain", *command)
        guest.add_preloaded(name, *command, mode=mode, events="instructions", **case.all_settings)

    for case in PORTABLE:
        add(case.name, case, "rdpmc")
    for mode in MODES:
        add(f"known-{mode}", KNOWN_FUNCTIONS, mode)
    for name, settings in {
        "whole": {},
        "integer": {"split": "arg2"},
        "text": {"split": "arg3:string"},
    }.items():
        counted = Case("counted", "split.cpp", "work", {}, ("-g",), ("counts",), settings)
        add(f"counted-{name}", counted, "rdpmc")
    shutil.copy(succeed(COMPILER, "-print-file-name=libgomp.so.1").stdout.strip(), guest.directory)
    for name, flags in {"nvtx": [], "openmp": ["-g", "-fopenmp"]}.items():
        shutil.copy(client(name, guest.sysroot, *flags, compiler=COMPILER), guest.directory)
        variables = ["LD_LIBRARY_PATH=/tmp", "NVTX_INJECTION64_PATH=/tmp/libperfregion.so"]
        guest.add_preloaded(name, *variables, f"/tmp/{name}", mode="rdpmc", events="instructions", openmp=1)
    guest.add("loop", "one_region.c", mode="rdpmc", loop="any.c:1")
    return guest.boot()


@pytest.mark.parametrize("case", PORTABLE, ids=str)
def test_case(guest, case):
    report = guest.report(case.name)
    assert guest.stdout(case.name) == guest.stdout(f"{case}-plain") != ""
    case.check(report)


@pytest.mark.parametrize("mode", MODES)
def test_known_functions(guest, mode):
    check_known_functions(guest.report(f"known-{mode}"))


@pytest.mark.parametrize(("name", "shortest"), [("integer", "work[-1]"), ("text", "work[a]")])
def test_a_split_leaves_the_counts_as_they_were(guest, name, shortest):
    whole, split = guest.report("counted-whole"), guest.report(f"counted-{name}")
    for before, after in (("work", shortest), ("around", "around")):
        # Each run calibrates for itself, so the two may differ by what any call is allowed.
        expected = pytest.approx(whole.count(before, "instructions")["min"], abs=model().slack)
        assert split.count(after, "instructions")["min"] == expected


def test_a_loop_is_refused(guest):
    assert "only on x86-64" in guest.report("loop").warnings("no-match")[0]


def test_nvtx(guest):
    report = guest.report("nvtx")
    allowing(model(), 24).check(report.region("work"), 30, calls=3)
    assert ("(unnamed)", "io:read") in report.paths


def test_openmp(guest):
    uneven = min(guest.report("openmp")["regions"], key=lambda region: region["name"])
    assert re.fullmatch(r"omp:openmp\.c:\d+", uneven["name"])
    allowing(model(), 24).check(uneven, 3 * (2 + 4 + 6), calls=9)


def test_only_the_code_that_saves_vector_registers_touches_them(guest):
    library = guest.directory / "libperfregion.so"
    symbols = succeed("aarch64-linux-gnu-nm", library).stdout
    # objdump takes half a minute over the stubs, which lie between these two.
    first, last = (
        re.search(rf"(\w+) t perfregion_{name}\n", symbols)[1] for name in ("stubs", "trial_hooked")
    )
    ranges = (f"--stop-address=0x{first}", f"--start-address=0x{last}")
    listing = "".join(succeed("aarch64-linux-gnu-objdump", "-d", part, library).stdout for part in ranges)
    using = [body for body in listing.split("\n\n") if re.search(r"\t\w+\t[vqds]\d+[.,]", body)]
    assert using
    assert [body.splitlines()[0] for body in using if "\tstr\tq31," not in body] == []
