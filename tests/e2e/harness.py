"""Where the build is, how test programs are compiled, and how commands are run."""

import functools
import hashlib
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests/programs"
BUILD = Path(os.environ.get("PERFREGION_TEST_BUILD", ROOT / "build")).resolve()
PERFREGION = BUILD / "bin/perfregion"
LIBRARY = BUILD / "lib/libperfregion.so"
PLANNER = BUILD / "lib/perfregion-planner"
STEPPMU = BUILD / "bin/steppmu"
TIMEOUT = 120


def need(condition, what):
    """Skips a test that lacks something. CI sets PERFREGION_TEST_STRICT, so that none is lost unseen."""
    if not condition:
        (pytest.fail if os.environ.get("PERFREGION_TEST_STRICT") else pytest.skip)(f"needs {what}")


def environment(extra=None):
    """This process's environment, less any setting of perfregion's."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("PERFREGION_")}
    return inherited | {key: str(value) for key, value in (extra or {}).items()}


def start(*command, env=None, **options):
    """Starts a command in a process group of its own, with pipes for its three streams."""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        [str(word) for word in command],
        env=environment(env),
        encoding="utf-8",
        errors="surrogateescape",
        start_new_session=True,
        **streams | options,
    )


def finish(process, stdin="", timeout=TIMEOUT):
    try:
        stdout, stderr = process.communicate(stdin, timeout)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        pytest.fail(f"still running after {timeout} s: {process.args}")
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(*command, stdin="", timeout=TIMEOUT, **options):
    return finish(start(*command, **options), stdin, timeout)


def check_status(result, status=0):
    """No assertion, since CI tries those again: noise never explains a crash."""
    if result.returncode != status:
        pytest.fail(f"status {result.returncode}: {result.args}\n{result.stdout}\n{result.stderr}")


def succeed(*command, **options):
    result = run(*command, **options)
    check_status(result)
    return result


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def build(source, *flags, compiler="gcc"):
    """Compiles a file of tests/programs, unless it is cached. `compiler` names the C driver, also for C++."""
    source = PROGRAMS / source
    if source.suffix == ".cpp":
        compiler = compiler.replace("gcc", "g++").replace("clang", "clang++")
    need(shutil.which(compiler), compiler)
    command = [
        compiler,
        "-O2",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-pthread",
        "-D_GNU_SOURCE",
        f"-I{ROOT}/markers",
    ]
    inputs = [source, *sorted(PROGRAMS.glob("*.h")), ROOT / "markers/perfregion.h"]
    key = hashlib.sha256(repr((command, flags, [path.read_bytes() for path in inputs])).encode())
    program = (BUILD / "tests/programs").resolve() / key.hexdigest()[:16] / source.stem
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        draft = program.with_suffix(f".{os.getpid()}")  # another worker may be building it too
        # A language applies to the files after it, and a library to those before.
        language = [flag for flag in flags if str(flag).startswith("-x")]
        succeed(*command, *language, source, *(flag for flag in flags if flag not in language), "-o", draft)
        draft.rename(program)
    return program


@functools.cache
def countable(*prefix):
    """The kinds of event that a command may count here: some of software, kernel and hardware."""
    return run(*prefix, build("countable.c")).stdout.split()
