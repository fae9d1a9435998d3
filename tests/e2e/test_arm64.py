"""The cross-built library on a real arm64 kernel and perf driver, under QEMU. See tests/armbox."""

import platform
import shlex
import shutil
from pathlib import Path

import pytest
from harness import BUILD, ROOT, build, need, succeed
from machines import MODES, Machine
from reports import Report
from scenarios import KNOWN_LOOPS, SCENARIOS, check_known_loops

pytestmark = pytest.mark.xdist_group("arm64")

ARMBOX = ROOT / "tests/armbox/armbox"
COMPILER = "aarch64-linux-gnu-gcc"
# The guest has no libgomp.
GUEST_SCENARIOS = [scenario for scenario in SCENARIOS if "-fopenmp" not in scenario.flags]
# The emulated PMU has seven counters, and counts only instructions and cycles, which are equal.
TEN_EVENTS = "instructions,r08,r11,r01,r02,r03,r04,r05,r06,r07"
N = 100_000_000
modes = pytest.mark.parametrize("mode", MODES)


class Guest:
    """Collects commands, runs them all in one boot, and gives back each one's outcome."""

    def __init__(self, directory):
        self.directory = directory
        self.script = []
        if platform.machine() != "x86_64" or "bookworm" not in Path("/etc/os-release").read_text():
            pytest.skip("needs Debian 12 on x86-64")
        need(all(map(shutil.which, (COMPILER, "qemu-system-aarch64", "cpio"))), "QEMU and a cross compiler")
        self.sysroot = "--sysroot=" + succeed(ARMBOX, "--sysroot", timeout=600).stdout.strip()
        tree = BUILD / "tests/arm64"
        options = ["-DPERFREGION_BUILD_CLI=OFF", "-DBUILD_TESTING=OFF", "-DPERFREGION_WERROR=ON"]
        succeed("cmake", "-S", ROOT, "-B", tree, "--toolchain", ARMBOX.with_name("toolchain.cmake"), *options)
        succeed("cmake", "--build", tree, "-j2", timeout=600)
        shutil.copy(tree / "lib/libperfregion.so", directory)

    def add(self, case, source, *arguments, mode, events="instructions"):
        program = Path(shutil.copy(build(source, self.sysroot, compiler=COMPILER), self.directory))
        settings = {"MODE": mode, "EVENTS": events, "OUTPUT": f"/tmp/out/{case}"}
        variables = [f"PERFREGION_{key}={value}" for key, value in settings.items()]
        command = ["env", "LD_PRELOAD=/tmp/libperfregion.so", *variables, f"/tmp/{program.name}", *arguments]
        log = f"/tmp/out/{case}"
        self.script.append(
            f"{shlex.join(map(str, command))} > /dev/null 2> {log}.err; echo $? > {log}.status"
        )

    def boot(self):
        # Files are used from the guest's own memory: the shared folder is slow, and faults differently.
        lines = ["cp * /tmp; mkdir /tmp/out", *self.script, "tar -C /tmp -czf out.tar.gz out"]
        (self.directory / "script").write_text("\n".join(lines))
        succeed(ARMBOX, "--dir", self.directory, "--timeout", 500, "--", "sh", "script", timeout=600)
        succeed("tar", "-xf", "out.tar.gz", cwd=self.directory)
        return self

    def stderr(self, case):
        return (self.directory / f"out/{case}.err").read_text()

    def report(self, case, status=0):
        assert int((self.directory / f"out/{case}.status").read_text()) == status, self.stderr(case)
        return Report(self.directory / "out" / case)


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    guest = Guest(tmp_path_factory.mktemp("guest"))
    for mode in MODES:
        for scenario in GUEST_SCENARIOS:
            guest.add(f"{scenario}-{mode}", scenario.source, mode=mode)
        guest.add(f"loops-{mode}", "known_loops.c", mode=mode, events="instructions,cycles,page-faults")
        guest.add(f"preempting-{mode}", "preempting.c", 100_000, mode=mode)
        guest.add(f"killed-{mode}", "dies.c", 9, mode=mode)
    for mode in ("auto", "read", "ioctl"):
        guest.add(f"multiplexed-{mode}", "long_loops.c", N // 2, mode=mode, events=TEN_EVENTS)
    guest.script.append("sysctl -qw kernel.perf_user_access=0")
    for mode in ("auto", "rdpmc"):
        guest.add(f"no-access-{mode}", "known_loops.c", mode=mode)
    return guest.boot()


@modes
@pytest.mark.parametrize("scenario", GUEST_SCENARIOS, ids=str)
def test_scenario(guest, mode, scenario):
    report = guest.report(f"{scenario}-{mode}")
    assert report["mode"] == mode
    scenario.check(Machine("qemu", mode), report)


@modes
def test_known_loops(guest, mode):
    report = guest.report(f"loops-{mode}")
    assert report["mode"] == mode
    check_known_loops(report)
    assert report.count("1000", "cycles")["median"] == pytest.approx(KNOWN_LOOPS["1000"][0], abs=4)


@modes
def test_threads_that_preempt_each_other(guest, mode):
    report = guest.report(f"preempting-{mode}")
    count = report.count("spin", "instructions")
    assert (report.region("spin")["calls"], count["status"]) == (200, "measured")
    assert 200_001 - 4 <= count["min"] <= count["max"] <= 200_001 + 4 + 100


@modes
def test_finished_calls_survive_sigkill(guest, mode):
    report = guest.report(f"killed-{mode}", status=137)
    Machine("qemu", mode).check(report.region("finished"), 6, calls=3)
    assert report.region("open")["unfinished"] == 1


@pytest.mark.parametrize("mode", ["auto", "read", "ioctl"])
def test_multiplexing(guest, mode):
    report = guest.report(f"multiplexed-{mode}")
    for name in ("dense", "sparse"):
        count = report.count(name, "instructions")
        assert count["status"] == "estimated"
        assert 0.3 < count["coverage"] < 0.7
        assert count["value"] == pytest.approx(N, rel=0.02)


@pytest.mark.parametrize("mode", ["auto", "rdpmc"])
def test_without_user_access_it_reads_and_says_how_to_turn_it_on(guest, mode):
    report = guest.report(f"no-access-{mode}")
    assert report["mode"] == "read"
    check_known_loops(report)
    assert "perf_user_access" in guest.stderr(f"no-access-{mode}") + report.text()


@pytest.mark.slow
@modes
def test_region_of_more_than_2_to_the_32_instructions(tmp_path, mode):
    guest = Guest(tmp_path)
    guest.add("long", "long_loops.c", 2_200_000_000, mode=mode)
    report = guest.boot().report("long")
    for name in ("dense", "sparse"):
        assert report.count(name, "instructions")["value"] == pytest.approx(4_400_000_000, abs=104)
