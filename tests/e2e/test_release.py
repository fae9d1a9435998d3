"""`scripts/release`: the tarball in a root that has only glibc 2.28, and the wheel."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import ROOT, run, succeed
from installed import (
    EXAMPLE,
    VERSION,
    check_profiles_example,
    check_profiles_python,
    check_simulates_example,
    compile_example,
    use,
)
from roots import NOBODY, inside, need_root

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("release")]

NAME = f"perfregion-{VERSION}-linux-x86_64"
TOOLCHAIN = ROOT / "scripts/toolchain"
INNER_LOOP = 1 + next(
    index for index, line in enumerate(EXAMPLE.read_text().splitlines()) if "size_t k = 0" in line
)


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    succeed(ROOT / "scripts/release", cwd=tmp_path_factory.mktemp("elsewhere"), timeout=3600)
    return ROOT / "dist"


@pytest.fixture(scope="module")
def toolchain(dist):
    return Path(succeed(TOOLCHAIN, "printenv", "PERFREGION_TOOLCHAIN").stdout.strip())


@pytest.fixture(scope="module")
def prefix(dist, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder")
    succeed("tar", "-xf", dist / f"{NAME}.tar.gz", "-C", folder)
    return folder / NAME


@pytest.fixture(scope="module")
def bare(dist, toolchain, tmp_path_factory):
    """Profiles the example where there is glibc, the release, and nothing else: not even a shell."""
    need_root()
    root = tmp_path_factory.mktemp("root")
    root.chmod(0o755)
    shutil.copytree(toolchain / "x86_64-conda-linux-gnu/sysroot/lib64", root / "lib64", symlinks=True)
    assert (root / "lib64/libc.so.6").resolve().name == "libc-2.28.so"
    for name in ("home", "tmp"):
        (root / name).mkdir()
        (root / name).chmod(0o1777)
    tarball = Path(shutil.copy(dist / f"{NAME}.tar.gz", root / "home"))
    succeed("tar", "-xf", tarball.name, cwd=root / "home", user=NOBODY, group=NOBODY, extra_groups=[])
    include = f"-I{root}/home/{NAME}/include"
    succeed(TOOLCHAIN, "gcc", "-O1", "-g", "-fno-inline", include, EXAMPLE, "-o", root / "home/matrix")

    def perfregion(*arguments, **variables):
        return run(*inside(root, NOBODY, **variables), f"/home/{NAME}/bin/perfregion", *arguments)

    return perfregion


def report_of(bare, *options, size=16):
    result = bare("run", "-o", "/home/out", *options, "/home/matrix", size)
    assert (result.returncode, result.stdout) == (0, "the products are equal\n"), result.stderr
    report = json.loads(bare("report", "/home/out", "--format", "json").stdout)
    return {tuple(region["path"]): region for region in report["regions"]}


def test_markers(bare):
    regions = report_of(bare)
    assert regions["naive",]["ops"] == regions["interchanged",]["ops"] == 16**3
    assert regions["naive",]["counts"]["page-faults"]["status"] == "measured"


def test_hooks(bare):
    regions = report_of(bare, "-f", "new_matrix;puts")
    assert (regions["new_matrix",]["calls"], regions["puts",]["calls"]) == (4, 1)


def test_loops(bare):
    regions = report_of(bare, "--loop", f"matrix.c:{INNER_LOOP}")
    assert regions["naive", f"loop:matrix.c:{INNER_LOOP}"]["calls"] == 16**2


def test_callers(bare):
    callers = report_of(bare, "--callers", 2)["naive",]["callers"]
    assert [frame["function"] for frame in callers] == ["main", "__libc_start_main"]


def test_hot_lines(bare):
    hot = report_of(bare, "--hot", size=400)["naive",]["hot"]
    assert [event["lines"][0]["line"] for event in hot.values()] == [INNER_LOOP]


def test_native_event_names(bare):
    listing = bare("list", "--all", "--codes", "cycle_activity.stalls_total", LIBPFM_FORCE_PMU="skl")
    assert "40004a3" in listing.stdout, listing.stderr


def test_doctor_misses_only_valgrind(bare):
    features = dict(re.findall(r"^\w+ +(\w[\w ]*?) +(on|off): ", bare("doctor").stdout, re.M))
    assert [name for name, state in features.items() if state == "off"] == ["simulator"]
    assert len(features) == 6


def test_the_tarball_simulates_with_this_machines_valgrind(prefix):
    check_simulates_example(prefix / "bin/perfregion", compile_example(f"-I{prefix}/include"))


def test_a_users_own_libraries_are_not_taken_for_ours(prefix, tmp_path):
    for name in ("libdw.so.1", "libelf.so.1", "libunwind.so.8", "liblzma.so.5", "libz.so.1"):
        Path(name).write_text("not a library\n")
    example = compile_example(f"-I{prefix}/include")
    command = [prefix / "bin/perfregion", "run", "-f", "main", "--callers", 2, *example]
    succeed(*command, env={"LD_LIBRARY_PATH": tmp_path})
    report = json.loads(succeed(prefix / "bin/perfregion", "report", "--format", "json").stdout)
    assert len(report["regions"][1]["callers"]) == 2


def test_nothing_leads_back_to_the_toolchain(prefix, toolchain):
    programs = [file for file in prefix.rglob("*") if file.is_file() and file.read_bytes()[:4] == b"\x7fELF"]
    assert len(programs) > 10
    assert str(toolchain) not in succeed("readelf", "--dynamic", *programs).stdout


def test_every_bundled_library_has_its_licence(prefix):
    owners = {
        "libbz2": "bzip2",
        "libdw": "elfutils",
        "libelf": "elfutils",
        "libz": "libzlib",
        "libzstd": "zstd",
    }
    stems = [file.name.split(".")[0] for file in (prefix / "lib/perfregion-bundled").iterdir()]
    licences = prefix / "share/doc/perfregion/licences"
    folders = {folder.name for folder in licences.iterdir() if folder.is_dir() and any(folder.iterdir())}
    assert {owners.get(stem, stem) for stem in stems} | {"valgrind", "zydis", "fmt"} <= folders
    assert folders <= set(re.findall(r"\w+", (licences / "README").read_text()))


def test_the_wheel(dist, tmp_path):
    wheel = dist / f"perfregion-{VERSION}-py3-none-manylinux_2_28_x86_64.whl"
    verdict = " ".join(succeed(TOOLCHAIN, "auditwheel", "show", wheel).stdout.split())
    assert (
        int(re.search(r'consistent with the following platform tag: "manylinux_2_(\d+)_', verdict)[1]) <= 28
    )

    venv = tmp_path / "a venv"
    succeed(sys.executable, "-m", "venv", venv)
    pip = [venv / "bin/python", "-B", "-m", "pip"]
    succeed(*pip, "install", "--no-index", wheel)
    perfregion = venv / "bin/perfregion"
    assert "off: " not in run(perfregion, "doctor").stdout
    assert use(perfregion, "--prefix").stdout == f"{venv}\n"
    check_profiles_example(perfregion, compile_example(f"-I{venv}/include"))
    check_profiles_python(perfregion, pip[0])
    succeed(*pip, "uninstall", "--yes", "perfregion")
    assert not list(venv.rglob("*perfregion*"))
