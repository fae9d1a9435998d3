"""Building elsewhere: in a fresh Debian 13, and with the oldest and the newest compilers and libraries."""

import json
import shutil

import pytest
from harness import BUILD, ROOT, need, succeed
from installed import commit_checkout
from roots import inside, need_root

pytestmark = pytest.mark.slow

HOUR = 3600
# The libraries are current unless named. The oldest are Ubuntu 22.04's, or the nearest that conda-forge has.
TOOLCHAINS = {
    "oldest": "gxx=11 fmt=8.1 cli11=2.3 catch2=2.13 nlohmann_json=3.10 elfutils=0.186 cmake=3.22"
    " libunwind=1.6 valgrind=3.18 zlib=1 xz=5",
    "gcc": "gxx=16",
    "clang": "gxx=16 clangxx=23",
}


@pytest.mark.parametrize("name", TOOLCHAINS)
def test_it_builds_with_no_warning(name):
    folder = BUILD / f"toolchain-{name}"
    command = [ROOT / "scripts/toolchain", *TOOLCHAINS[name].split(), ROOT / "scripts/build"]
    result = succeed(*command, "-DPERFREGION_WERROR=ON", env={"BUILD": folder}, timeout=HOUR)
    assert "OFF" not in result.stderr
    assert "warning" not in (result.stdout + result.stderr).lower()
    succeed("ctest", "--test-dir", folder, "-E", "e2e", "--no-tests=error", timeout=HOUR)


def test_the_quick_start_and_the_installation_in_debian_13(tmp_path):
    need_root()
    need(shutil.which("debootstrap"), "debootstrap")
    root = tmp_path / "root"
    succeed("debootstrap", "--variant=minbase", "trixie", root, timeout=HOUR)
    succeed("git", "clone", "--quiet", commit_checkout(tmp_path / "repository"), root / "perfregion")
    there = inside(root, HOME="/root")

    first = succeed(*there, "/perfregion/scripts/quickstart", timeout=HOUR)
    assert "OFF" not in first.stderr
    assert "warning:" not in first.stdout
    assert "calls" in first.stdout + first.stderr

    succeed(*there, "/perfregion/scripts/install", timeout=HOUR)
    perfregion = [*there, "/root/.local/bin/perfregion"]
    succeed(*perfregion, "run", "-f", "opendir", "--callers", 2, "ls", "/root", "/usr")
    (region,) = json.loads(succeed(*perfregion, "report", "--format", "json").stdout)["regions"]
    assert region["calls"] == 2
    assert len(region["callers"]) == 2
