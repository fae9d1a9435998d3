"""Other things that live in the process, and programs that the library cannot enter."""

import os
import platform
import shutil
import stat
from pathlib import Path

import pytest
from harness import PERFREGION, build, need, run, succeed
from machines import MODELS, at_full_speed, host, on, on_every_machine


@on_every_machine
def test_jemalloc_preloaded(machine):
    jemalloc = next(Path("/usr/lib").glob(f"{platform.machine()}*/libjemalloc.so.2"), None)
    need(jemalloc, "jemalloc")
    script = 'LD_PRELOAD="$1 $LD_PRELOAD" "$0" && LD_PRELOAD="$LD_PRELOAD $1" "$0"'
    report = machine.profile("sh", "-c", script, build("pthreads.c"), jemalloc).report
    machine.check(report.region("worker"), 200, calls=8)


@at_full_speed
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_sanitized_program(machine, compiler, sanitizer):
    # Older runtimes cannot cope with all of a newer kernel's address randomisation.
    program = ["setarch", "-R", build("pthreads.c", f"-fsanitize={sanitizer}", compiler=compiler)]
    need(run(*program).returncode == 0, f"a working {sanitizer} sanitizer in {compiler}")
    result = machine.profile(*program)
    assert "Sanitizer" not in result.stderr
    worker = result.report.region("worker")
    assert worker["calls"] == 4
    assert 100 * machine.unit <= worker["counts"][machine.event]["value"] < 200 * machine.unit


@on_every_machine
def test_program_that_counts_for_itself(machine):
    result = machine.profile(build("own_counters.c"), "software")
    assert int(result.stdout.split()[1]) == 64
    count = result.report.count("counted twice", machine.event)
    assert 64 * machine.unit <= count["value"] < 80 * machine.unit  # its two ioctls are inside


@on(MODELS)
def test_program_that_takes_the_hardware_counters(machine):
    """Its group of three and our one event cannot run together, so ours must not pass for measured."""
    program = build("own_counters.c")
    truth = machine.profile(program, "hardware").report.count("counted twice", "instructions")
    assert truth["status"] == "measured"
    count = (
        machine.having("--counters", 3)
        .profile(program, "hardware")
        .report.count("counted twice", "instructions")
    )
    assert count["status"] == "estimated"
    assert count["value"] == pytest.approx(truth["value"], rel=0.05)


def test_german_locale():
    need(Path("/usr/share/i18n/locales/de_DE").exists(), "the locales package")
    succeed("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE")
    german = {"LOCPATH": os.getcwd(), "LC_ALL": "de_DE"}
    result = host().profile(build("locale.c"), env=german)
    assert result.stdout == "1,5\n"
    host().check(result.report.region("work"), 10)
    for form in ("json", "csv"):
        command = [PERFREGION, "report", result.report.recording, "--format", form]
        assert succeed(*command, env=german).stdout == result.report.text("--format", form)


@pytest.mark.parametrize("folder", ["with spaces", "with:colon"])
def test_awkward_install_path(public_directory, folder):
    prefix = public_directory / folder
    prefix.mkdir()
    for part in ("bin", "lib"):
        (public_directory / part).rename(prefix / part)
    report = host().profile(build("spawn.c"), launcher=prefix / "bin/perfregion").report
    host().check(report.region("system"), 7)


def test_32_bit_program_runs_and_the_cause_is_named():
    if platform.machine() != "x86_64":
        pytest.skip("needs x86-64")
    need(Path("/usr/lib32/libc.so").exists(), "libc6-dev-i386")
    program = build("portable.c", "-m32", "-idirafter", "/usr/include/x86_64-linux-gnu")
    try:
        succeed(program)
    except OSError:
        pytest.skip("needs a kernel that runs 32-bit programs")
    assert "32-bit" in host().profile(program).stderr


def test_setuid_program_runs_and_the_cause_is_named(public_directory):
    if os.geteuid() != 0 or os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("needs root, and a file system that honours setuid")
    program = Path(shutil.copy(build("portable.c"), public_directory))
    os.chown(program, 65534, 65534)
    program.chmod(0o755 | stat.S_ISUID)
    result = host().profile(program)
    assert result.report["regions"] == []
    assert "setuid" in result.stderr
