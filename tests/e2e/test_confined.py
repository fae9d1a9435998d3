"""The program's own resources, processes that confine themselves, and programs that we cannot enter."""

import os
import platform
import re
import resource
import shutil
import sys
import time
from pathlib import Path

import pytest
from harness import LIBRARY, PERFREGION, ROOT, build, finish, need, run, start, succeed
from machines import HOSTS, RECORDING, host, on
from reports import Report

NOT_SUPPORTED = 77


def in_namespace():
    prefix = ["unshare", "--map-root-user", "--mount"]
    need(run(*prefix, "true").returncode == 0, "user and mount namespaces")
    return prefix


def confined(steps, launcher, machine=None, inside=()):
    """Runs confines.c, which must end well and leave its new root empty."""
    machine = machine or host("mapped")
    Path("jail").mkdir(exist_ok=True)
    program = [build("confined/confines.c"), *steps.split()]
    command = (machine.command if launcher else machine.preloaded)(*program)
    # LeakSanitizer needs /proc, which pivot_root takes from the launcher too.
    result = run(*inside, *command, env={"LSAN_OPTIONS": "detect_leaks=0"})
    need(result.returncode != NOT_SUPPORTED, "Landlock")
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr
    assert not os.listdir("jail")
    return result


def calls_of(report, name="work"):
    return sum(region["calls"] for region in report.named(name))


def unrecorded(report):
    """The number of calls that the report says are missing, and its words."""
    said = [text for text in report.warnings("not-recorded") if re.match(r"\d+ call", text)]
    return sum(int(text.split()[0]) for text in said), " ".join(said)


with_and_without_launcher = pytest.mark.parametrize("launcher", [True, False], ids=["run", "bare"])


@with_and_without_launcher
@pytest.mark.parametrize(
    "steps",
    [
        "chroot work",
        "chroot fork work",
        "close-all chroot fork thread",
        "unseen-chroot work",
        "unseen-chroot fork work",
        "pivot work",
        "mount-namespace pivot fork work",
        "mount-namespace hide-files work",
        "pid-namespace fork work",
        "no-descriptors work",
        "no-file-size work",
        "landlock work",
        "forbid-reboot fork thread",
        "forbid-reboot exec work",
    ],
)
def test_a_confined_process_is_measured(steps, launcher):
    inside = in_namespace()
    if steps.startswith("mount-namespace"):  # something must keep the first namespace alive
        inside += ["sh", "-c", '"$@"; exit $?', "sh"]
    confined(steps, launcher, inside=inside)
    report = Report(RECORDING)
    host().check(report.region("work"), 10, calls=10)
    assert not report.warnings("not-recorded")


@with_and_without_launcher
@pytest.mark.parametrize(
    ("steps", "calls"),
    [
        ("kill-filter work", 10),
        ("work trap-filter work thread", 30),
        ("errno-filter thread work", 20),
        ("fork chroot no-file-size no-descriptors kill-filter work", 10),  # as OpenSSH does
        ("forbid-perf exec work", 10),
        ("no-descriptors-for-now fork work", 10),
    ],
)
@on(HOSTS)
def test_calls_are_kept_where_counters_are_not(machine, steps, calls, launcher):
    confined(steps, launcher, machine, inside=in_namespace())
    report = Report(RECORDING)
    work = report.region("work")
    assert (work["calls"], work["counts"]["time"]["status"]) == (calls, "measured")
    if work["counts"][machine.event]["status"] == "measured":
        machine.check(work, calls, calls=calls)
    else:
        assert report.warnings()


@with_and_without_launcher
@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("strict", "seccomp"),
        ("kill-filter fork work", "seccomp"),
        ("no-descriptors fork work", "descriptor"),
        ("no-file-size fork work", "File too large"),
        ("landlock fork work", "sandbox"),
        ("chroot close-all fork work", "root directory"),
    ],
)
def test_calls_that_cannot_be_recorded_are_reported(steps, cause, launcher):
    confined("work " + steps, launcher, inside=in_namespace())
    report = Report(RECORDING)
    host().check(report.region("work"), 10, calls=10)
    lost, words = unrecorded(report)
    assert lost == 10
    assert cause in words


@pytest.mark.parametrize("with_library", [True, False])
def test_a_program_that_starts_in_a_new_root_writes_nothing_there(with_library):
    program = build("confined/confines.c")
    files = [program, LIBRARY] if with_library else [program]
    for file in [*files, *re.findall(r"/\S+", succeed("ldd", *files).stdout)]:
        copy = Path("jail") / str(file).strip("/:")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(str(file).strip(":"), copy)
    before = set(Path("jail").rglob("*"))
    result = succeed(*in_namespace(), *host().command(shutil.which("chroot"), "jail", program, "work"))
    assert set(Path("jail").rglob("*")) == before
    assert result.stdout == "done\n"
    (warning,) = Report(RECORDING).warnings("not-recorded")
    assert ("outside its root directory" if with_library else "library cannot be read") in warning
    assert "ld.so" not in result.stderr


@pytest.mark.parametrize("settings", [{"function": "usleep"}, {"callers": 3}], ids=str)
@pytest.mark.parametrize("steps", ["kill-filter work thread", "work thread strict"])
def test_hooks_and_callers_obey_a_filter(steps, settings):
    result = host("mapped").profile(build("confined/confines.c"), *steps.split(), settings=settings)
    assert calls_of(result.report) == 20


@with_and_without_launcher
def test_dropped_privileges(launcher):
    if os.geteuid() != 0:
        pytest.skip("needs root")
    confined("nobody work fork work", launcher)
    report = Report(RECORDING)
    measured = 20 if launcher else 10  # the child may write only to a live folder
    host().check(report.region("work"), measured, calls=measured)
    assert unrecorded(report)[0] == 20 - measured


def test_a_confined_process_without_markers_leaves_no_trace():
    succeed(*host().preloaded("prlimit", "--nofile=16", "--fsize=0", "true"))
    succeed(*in_namespace(), *host().preloaded(shutil.which("chroot"), "/", "true"))
    assert not os.listdir()


def listed_calls():
    section = (ROOT / "docs/reference/limits.md").read_text().split("## System calls")[1].split("\n## ")[0]
    return set(re.findall(r"`(\w+)`", "".join(re.findall(r"^\|.*", section, re.MULTILINE))))


def test_the_manual_lists_every_system_call_in_the_source():
    folders = ["preload", "common/base", "common/recording", "common/plan"]
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.?pp")]
    made = r"call(?:_at|_if)?\((?:\w+, )?SYS_(\w+)"
    assert {call for path in sources for call in re.findall(made, path.read_text())} <= listed_calls()


def traced(*command):
    succeed("strace", "-f", "-qq", "-o", "trace", *command)
    return re.findall(r"^\d+ +(\w+)\(", Path("trace").read_text(), re.MULTILINE)


@pytest.mark.parametrize("setting", ["SERIES=1", "CALLERS=2", "FUNCTION=usleep"])
@on(HOSTS)
def test_the_manual_lists_every_system_call_that_is_made(machine, setting):
    need(shutil.which("strace"), "strace")
    program = [build("confined/confines.c"), "forbid-reboot", "work", "thread", "fork", "work"]
    its_own = set(traced(*program))
    calls = traced(*machine.preloaded("env", f"PERFREGION_{setting}", *program))
    after_start_up = calls[len(calls) - calls[::-1].index("execve") :]
    after_start_up = after_start_up[after_start_up.index("prctl") :]
    assert set(after_start_up) - its_own <= listed_calls()


@pytest.mark.parametrize("machine", [host("mapped"), host("ioctl")], ids=str)
def test_any_one_of_our_calls_may_be_forbidden(machine):
    program = [build("confined/confines.c"), "forbid"]
    names = sorted(listed_calls())
    source = "#include <sys/syscall.h>\n" + "".join(f"SYS_{name}\n" for name in names)
    numbers = succeed("gcc", "-E", "-P", "-", stdin=source).stdout.split()
    for name, number in zip(names, numbers, strict=True):
        steps = [number, "work", "thread", "fork", "work"]
        if not number.isdigit() or run(*program, *steps, preexec_fn=without_core).returncode != 0:
            continue  # the program needs it
        report = machine.counting("page-faults,context-switches").profile(*program, *steps).report
        assert calls_of(report) + unrecorded(report)[0] == 30, name
        faults = report.count("work", "page-faults")
        assert faults["status"] != "measured" or faults["value"] == calls_of(report), name


def without_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def with_small_shm(script, *command):
    """Runs a shell script, in which "$@" is the command, with the 64 MB /dev/shm of a container."""
    return [
        *in_namespace(),
        "sh",
        "-ec",
        f"mount -t tmpfs -o size=64m none /dev/shm; {script}",
        "sh",
        *command,
    ]


def test_many_processes_leave_the_program_its_shared_memory():
    succeed(*with_small_shm('"$@"', *host().command(build("confined/shared_memory.c"), 1100, 0)))
    report = Report(RECORDING)
    assert calls_of(report, "child") == 1100
    assert not report.warnings("not-recorded")


def test_finished_processes_leave_shared_memory_as_the_run_goes():
    process = start(
        *with_small_shm('"$@"', *host().command(build("confined/shared_memory.c"), 100, 0, "wait"))
    )
    assert process.stdout.readline() == "ready\n"
    for _ in range(3000):
        moved = len(list(RECORDING.glob("[0-9]*.process")))
        if moved > 60:
            break
        time.sleep(0.01)
    assert finish(process).returncode == 0
    assert moved > 60


def series_command(*arguments):
    program = [build("confined/shared_memory.c"), 0, 3_000_000, *arguments]
    return [PERFREGION, "run", "--series", "-e", "page-faults", "-o", RECORDING, *program]


def check_whole_series(report):
    assert calls_of(report, "call") == 3_000_000
    host().check(report.region("last"), 3)
    assert not [warning for warning in report["warnings"] if warning["kind"] != "slowed"]


def test_a_growing_file_goes_on_on_disk():
    succeed(*with_small_shm('"$@"', *series_command()))
    check_whole_series(Report(RECORDING))
    assert max(path.stat().st_size for path in RECORDING.iterdir()) > 64 << 20


def test_a_file_in_two_parts_is_read_while_it_is_written():
    script = f'mkfifo in; "$@" < in | (exec 3> in; read line; {PERFREGION} report {RECORDING} --format csv)'
    lines = succeed(*with_small_shm(script, *series_command("wait"))).stdout.splitlines()
    assert any("call" in line and "3000000" in line for line in lines)
    assert any("last" in line for line in lines)


def test_a_daemon_that_outlives_the_launcher_leaves_the_program_its_shared_memory():
    # The first process keeps the live folder in use.
    daemon = (
        '"$0" 0 0 wait < hold > ready & read line < ready; (read line < go; "$0" 1100 0; echo $? > status) &'
    )
    command = host().command("sh", "-c", daemon, build("confined/shared_memory.c"))
    script = f"""mkfifo go status hold ready; exec 3<> hold; "$@" 3>&-; echo > go
        read status < status; exec 3>&-
        {PERFREGION} report {RECORDING} > /dev/null; exit $status"""
    succeed(*with_small_shm(script, *command))
    assert calls_of(Report(RECORDING), "child") == 1100


def test_the_program_gets_every_descriptor_up_to_its_limit():
    result = host("mapped").profile(build("confined/fills_table.c"), inside=["prlimit", "--nofile=256:512"])
    assert result.stdout == "253\n"


def test_no_descriptor_of_ours_survives_exec():
    listing = ["env", "-u", "LD_PRELOAD", "ls", "/proc/self/fd"]
    command = ["sh", *listing]
    result = host("mapped").profile("sh", "-c", 'exec "$@"', *command, settings={"function": "malloc"})
    assert result.stdout == succeed(*listing).stdout


def musl_program():
    return build("confined/portable_child.c", compiler="musl-gcc")


def test_a_musl_program_is_counted_whole():
    result = host().profile(musl_program())
    assert result.stdout == "done\n"
    assert len(result.report["regions"]) == 1
    assert "musl" in result.report.warnings("whole-process")[0]


@pytest.mark.parametrize("settings", [{}, {"function": "main", "callers": 2}], ids=["markers", "hooks"])
def test_a_musl_child_runs_and_its_markers_are_reported(settings):
    result = host().profile("sh", "-c", '"$0" 2>&1', musl_program(), settings=settings)
    assert result.stdout == "done\n"
    lost, words = unrecorded(result.report)
    assert lost == 1
    assert "musl" in words


@pytest.mark.parametrize(
    "starter",
    [
        ["sh", "-c", '"$0"; exit $?'],
        ["env"],
        [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"],
        [sys.executable, "-c", "import os, sys; os.posix_spawnp(sys.argv[1], ['x'], os.environ); os.wait()"],
    ],
    ids=["execve", "execvp", "vfork", "posix_spawnp"],
)
def test_a_32_bit_child_runs_without_the_loaders_complaint(starter):
    if platform.machine() != "x86_64":
        pytest.skip("needs x86-64")
    program = build("confined/portable_child.c", "-m32", "-idirafter", "/usr/include/x86_64-linux-gnu")
    try:
        succeed(program)
    except OSError:
        pytest.skip("needs a kernel that runs 32-bit programs")
    path = {"PATH": f"{os.environ['PATH']}:{program.parent}"}
    result = host().profile("sh", "-c", '"$@" 2>&1', "sh", *starter, program.name, env=path)
    assert result.stdout == "done\n"
    assert "32-bit" in result.report.warnings("not-recorded")[0]


# All are in glibc 2.28.
KNOWN_IMPORTS = """
    __cxa_finalize __environ __errno_location __getauxval __progname_full __register_atfork _r_debug
    dl_iterate_phdr dladdr dladdr1 dlerror dlinfo dlmopen dlopen dlsym dlvsym environ getauxval
    gnu_get_libc_version on_exit program_invocation_name pthread_getspecific pthread_key_create
    pthread_mutex_lock pthread_mutex_unlock pthread_setspecific _ITM_deregisterTMCloneTable
    _ITM_registerTMCloneTable
"""


def test_the_library_needs_nothing_newer_than_glibc_2_28():
    imports = succeed("nm", "-D", "--undefined-only", "--format=just-symbols", LIBRARY).stdout.split()
    assert {name.split("@")[0] for name in imports} <= set(KNOWN_IMPORTS.split())
    versions = re.findall(r"GLIBC_2\.(\d+)", succeed("readelf", "-V", LIBRARY).stdout)
    assert max(map(int, versions)) <= 28


@pytest.mark.parametrize(("keys", "handlers"), [(0, 0), (0, 31), (0, 32), (40, 0)])
def test_the_programs_allocator_is_never_called(keys, handlers):
    program = [build("confined/counts_allocations.c"), keys, handlers]
    result = host("mapped").profile(*program)
    assert result.stdout == succeed(*program).stdout
    host().check(result.report.region("work"), 3, calls=3)
