"""Simulated counts follow from the program and its input: not from where or how it runs, nor from hooks."""

import resource
import shutil
from pathlib import Path

import pytest
from harness import BUILD, PERFREGION, build, need, succeed
from machines import RECORDING
from reports import Report

EVENTS = (
    "instructions,branches,L1-dcache-loads,L1-dcache-stores,L1-dcache-load-misses,L1-dcache-store-misses,"
    "L1-icache-load-misses,L2-misses,LLC-load-misses,dTLB-load-misses,dTLB-store-misses,branch-misses"
)
LONG_PATH = Path(*["folder" * 17] * 7)
LARGE_ENVIRONMENT = {f"FILLER{i}": "x" * 90 for i in range(1000)}


@pytest.fixture(autouse=True)
def _simulator():
    need((BUILD / "lib/perfregion").exists(), "valgrind, when the project is built")


def counts(*words, launcher=PERFREGION, output=RECORDING, **options):
    """Those of the region `work`."""
    recording = Path(output).absolute()
    succeed(launcher, "run", "-m", "simulate", "-o", recording, "-e", EVENTS, *words, "argument", **options)
    report = Report(recording)
    return {event: report.count("work", event)["value"] for event in EVENTS.split(",")}


def copy_of_installation(prefix):
    for folder in ("bin", "lib"):
        shutil.copytree(BUILD / folder, prefix / folder, symlinks=True, ignore=shutil.ignore_patterns("*.a"))
    return prefix.absolute() / "bin/perfregion"


def test_the_environment_changes_no_count():
    program = build("sensitive.c")
    plain = counts(program)
    assert counts(program, env={"FILLER": "x" * 17}) == plain
    assert counts(program, env=LARGE_ENVIRONMENT) == plain
    assert counts("env", "FILLER=1", "sh", "-c", '"$0" "$@"', program) == plain


def test_paths_change_no_count():
    program = build("sensitive.c")
    plain = counts(program)
    LONG_PATH.mkdir(parents=True)
    assert counts(shutil.copy(program, LONG_PATH)) == plain
    assert counts(program, cwd=LONG_PATH, output=LONG_PATH / "recording") == plain
    assert counts(program, launcher=copy_of_installation(LONG_PATH)) == plain
    with Path("output").open("w") as file:
        assert counts(program, stdout=file) == plain


def test_the_path_of_a_library_changes_no_count():
    library = build("sensitive.c", "-shared", "-fPIC")
    program = Path("program").absolute()
    shutil.copy(library, "libsensitive.so")
    succeed("gcc", "-o", program, "-L.", "-lsensitive", "-Wl,-rpath,$ORIGIN")
    LONG_PATH.mkdir(parents=True)
    shutil.copy("libsensitive.so", LONG_PATH)
    plain = counts(program)
    assert counts(shutil.copy(program, LONG_PATH)) == plain
    assert counts("-f", "begins_with_*", program) == plain


@pytest.mark.parametrize(
    "hooks",
    [
        "-f begins_with_*",
        "-f getenv -f malloc",
        "--lap begins_with_return -f begins_with_return",
    ],
)
def test_hooks_change_no_count(hooks):
    program = build("sensitive.c")
    assert counts(*hooks.split(), program) == counts(program)


def test_hooks_through_the_got_change_no_count():
    # Bound at the start, since the loader binds a hooked IFUNC without calling its resolver.
    program = build("sensitive.c", "-Wl,-z,now")
    assert counts("-f", "strlen", "-f", "strcmp", program) == counts(program)


def test_our_variables_keep_their_sizes():
    def sizes(*options):
        output = succeed(PERFREGION, "run", "-m", "simulate", *options, "env", "-0").stdout
        return [len(entry) for entry in output.split("\0")]

    assert sizes("-o", LONG_PATH, "-f", "malloc", "--lap", "free") == sizes()


def test_the_program_keeps_its_arguments_environment_and_stack():
    def limit_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]))

    command = [build("first_stack.c"), "", "a b", "x" * 5000]
    options = {"env": LARGE_ENVIRONMENT, "preexec_fn": limit_stack}
    plain = succeed(*command, **options).stdout
    assert succeed(PERFREGION, "run", "-m", "simulate", *command, **options).stdout == plain


def test_the_manifest_names_the_revision():
    succeed(PERFREGION, "run", "-m", "simulate", "-o", RECORDING, "true")
    assert "simulator=2" in Path(RECORDING, "manifest").read_text().splitlines()
