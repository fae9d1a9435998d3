"""Runs commands with the cross-built library in tests/armbox."""

import platform
import shlex
import shutil
from pathlib import Path

import pytest
from harness import BUILD, ROOT, build, need, succeed
from reports import Report

ARMBOX = ROOT / "tests/armbox/armbox"
COMPILER = "aarch64-linux-gnu-gcc"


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
        # The library is always optimised. The planner compiles much sooner if it is not.
        options += ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_CXX_FLAGS=-DNDEBUG"]
        succeed("cmake", "-S", ROOT, "-B", tree, "--toolchain", ARMBOX.with_name("toolchain.cmake"), *options)
        succeed("cmake", "--build", tree, "-j2", timeout=600)
        for name in ("libperfregion.so", "perfregion-planner"):
            shutil.copy(tree / "lib" / name, directory)

    def add(self, case, source, *arguments, mode, events="instructions", **settings):
        program = Path(shutil.copy(build(source, self.sysroot, compiler=COMPILER), self.directory))
        self.add_preloaded(case, f"/tmp/{program.name}", *arguments, mode=mode, events=events, **settings)

    def add_preloaded(self, case, *command, **settings):
        settings["output"] = f"/tmp/out/{case}"
        variables = [f"PERFREGION_{key.upper()}={value}" for key, value in settings.items()]
        self.add_command(case, "env", "LD_PRELOAD=/tmp/libperfregion.so", *variables, *command)

    def add_command(self, case, *command):
        log = f"/tmp/out/{case}"
        self.script.append(
            f"{shlex.join(map(str, command))} > {log}.out 2> {log}.err; echo $? > {log}.status"
        )

    def boot(self):
        # Files are used from the guest's own memory: the shared folder is slow, and faults differently.
        lines = ["cp * /tmp; mkdir /tmp/out", *self.script, "tar -C /tmp -czf out.tar.gz out"]
        (self.directory / "script").write_text("\n".join(lines))
        succeed(ARMBOX, "--dir", self.directory, "--timeout", 500, "--", "sh", "script", timeout=600)
        succeed("tar", "-xf", "out.tar.gz", cwd=self.directory)
        return self

    def stdout(self, case):
        return (self.directory / f"out/{case}.out").read_text()

    def stderr(self, case):
        return (self.directory / f"out/{case}.err").read_text()

    def report(self, case, status=0):
        assert int((self.directory / f"out/{case}.status").read_text()) == status, self.stderr(case)
        return Report(self.directory / "out" / case)
