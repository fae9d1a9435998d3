"""`perfregion run` changes nothing about a program, and loses nothing of the user's."""

import fcntl
import os
import pty
import resource
import shutil
import signal
import stat
import subprocess
import sys
import termios
from pathlib import Path

import pytest
from harness import LIBRARY, PERFREGION, build, environment, finish, need, run, start, succeed, wait_until
from reports import Report

RUN = (PERFREGION, "run", "-e", "time")
OUT = Path("perfregion-out")


def script(name, text, mode=0o755):
    Path(name).write_text(text)
    Path(name).chmod(mode)
    return f"./{name}"


def live_folder(recording=OUT):
    (line,) = (line for line in (recording / "manifest").read_text().splitlines() if line.startswith("live="))
    return Path(line.removeprefix("live="))


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def test_arguments_streams_and_status_pass_through():
    words = ["", "-e", "--", "a b", "new\nline", "\udcff"]
    result = run(*RUN, "sh", "-c", 'cat; printf "[%s]" "$PWD" "$@"; exit 7', "sh", *words, stdin="input")
    assert result.stdout == "input" + "".join(f"[{word}]" for word in [Path.cwd(), *words])
    assert result.returncode == 7
    assert Report(OUT)["exit"] == {"code": 7, "signal": None}
    assert succeed(*RUN, "cat", "/proc/self/cmdline").stdout == "cat\0/proc/self/cmdline\0"


def test_dispositions_mask_and_descriptors_are_those_of_a_direct_run():
    def prepare():
        for ignored in (signal.SIGHUP, signal.SIGCHLD, signal.SIGPIPE):
            signal.signal(ignored, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])
        os.dup2(1, 7)
        os.close(0)
        os.close(2)

    options = {"preexec_fn": prepare, "close_fds": False}
    for probe in (
        ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"],
        ["sh", "-c", "for n in 0 1 2 3 4 5 6 7 8 9; do if [ -e /proc/$$/fd/$n ]; then echo $n; fi; done"],
    ):
        assert succeed(*RUN, *probe, **options).stdout == succeed(*probe, **options).stdout != ""
        assert Report(OUT)["exit"]["code"] == 0


def test_the_environment_gains_only_our_variables():
    variables = ["Z=1", "LD_PRELOAD=libm.so.6", "ASAN_OPTIONS=verify_asan_link_order=0"]
    seen = succeed("env", "-i", *variables, *RUN, "/usr/bin/env")
    lines = seen.stdout.splitlines()
    assert lines[:3] == ["Z=1", f"LD_PRELOAD=libm.so.6:{LIBRARY}", variables[2]]
    added = [line.partition("=")[0] for line in lines[3:]]
    assert added == ["PERFREGION_EVENTS", "NVTX_INJECTION64_PATH", "PERFREGION_RUN"]


def test_a_script_without_an_interpreter_line_runs():
    assert succeed(*RUN, script("plain", 'echo "$0 $1"'), "x").stdout == "./plain x\n"


def test_a_fatal_signal_is_repeated_without_a_core_of_our_own():
    def allow_cores():
        resource.setrlimit(resource.RLIMIT_CORE, (resource.getrlimit(resource.RLIMIT_CORE)[1],) * 2)

    launcher = start(*RUN, "sh", "-c", "ulimit -c 0; kill -ABRT $$", preexec_fn=allow_cores)
    ending = os.waitid(os.P_PID, launcher.pid, os.WEXITED | os.WNOWAIT)
    finish(launcher)
    assert (ending.si_code, ending.si_status) == (os.CLD_KILLED, signal.SIGABRT)
    assert Report(OUT)["exit"] == {"code": None, "signal": signal.SIGABRT}


class Listener:
    """hears_signals.c under the launcher."""

    def __init__(self, **options):
        defaults = {"stdout": subprocess.PIPE, "start_new_session": True, "env": environment(), "text": True}
        self.launcher = subprocess.Popen([*RUN, build("hears_signals.c")], **defaults | options)
        self.pid = self.heard()
        children = Path(f"/proc/{self.launcher.pid}/task/{self.launcher.pid}/children")
        wait_until(lambda: not children.exists() or len(children.read_text().split()) == 2)

    def heard(self):
        return int(self.launcher.stdout.readline())

    def heard_once(self, number, send):
        """Holds the launcher back until the program has the signal, so that a second cannot merge."""
        os.kill(self.launcher.pid, signal.SIGSTOP)
        wait_until(lambda: state_of(self.launcher.pid) == "T")
        send()
        assert self.heard() == number
        os.kill(self.launcher.pid, signal.SIGCONT)
        self.end()

    def end(self):
        os.kill(self.launcher.pid, signal.SIGRTMAX)  # delivered after all others
        assert self.launcher.stdout.read() == ""
        assert finish(self.launcher, None).returncode == 0


def test_signals_to_the_launcher_reach_the_program():
    listener = Listener()
    for name in ("TERM", "HUP", "INT", "QUIT", "USR1", "USR2", "ALRM", "WINCH", "PIPE", "RTMIN"):
        number = getattr(signal, f"SIG{name}")
        os.kill(listener.launcher.pid, number)
        assert listener.heard() == number
    listener.end()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_to_the_group_is_not_doubled(number):
    listener = Listener()
    listener.heard_once(number, lambda: os.killpg(listener.launcher.pid, number))


@pytest.fixture
def terminal():
    ours, theirs = pty.openpty()
    with open(ours, "wb", buffering=0) as keyboard:
        yield keyboard, {"stdin": theirs, "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)}
    os.close(theirs)


def test_ctrl_c_is_not_doubled(terminal):
    keyboard, options = terminal
    Listener(**options).heard_once(signal.SIGINT, lambda: keyboard.write(b"\x03"))


def test_a_hangup_that_only_the_session_leader_gets_is_passed_on(terminal):
    keyboard, options = terminal
    listener = Listener(**options)
    keyboard.close()
    assert listener.heard() == signal.SIGHUP
    listener.end()


@pytest.mark.parametrize("send", [os.killpg, os.kill])
def test_job_control(send):
    # In a session of its own the group would be orphaned, and would ignore SIGTSTP.
    listener = Listener(start_new_session=False, preexec_fn=os.setpgrp)
    for _ in range(2):
        send(listener.launcher.pid, signal.SIGTSTP)
        assert os.WSTOPSIG(os.waitpid(listener.launcher.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
        assert state_of(listener.pid) == "T"
        send(listener.launcher.pid, signal.SIGCONT)
        wait_until(lambda: state_of(listener.pid) != "T")
        os.kill(listener.launcher.pid, signal.SIGRTMIN)
        assert listener.heard() == signal.SIGRTMIN
    listener.end()


def test_pausing_the_program_alone_does_not_stop_the_launcher():
    listener = Listener()
    os.kill(listener.pid, signal.SIGSTOP)
    wait_until(lambda: state_of(listener.pid) == "T")
    os.kill(listener.pid, signal.SIGCONT)
    listener.end()


def test_sigkill_to_the_launcher_ends_the_program():
    listener = Listener()
    listener.launcher.kill()
    finish(listener.launcher, None)
    wait_until(lambda: state_of(listener.pid) == "Z")
    assert Report(OUT)["exit"] == {"code": None, "signal": None}
    assert not live_folder().parent.exists()


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        (["no-such-program"], 127, "No such file"),
        (["here"], 127, "write ./here"),
        (["./lost"], 127, "its interpreter '/no/such/shell'"),
        (["./dos"], 127, "carriage returns"),
        (["./data"], 126, "chmod +x"),
        (["/"], 126, "Is a directory"),
        (["-e", "cyclez", "./here"], 125, "did you mean 'cycles'"),
        (["-m", "rdpcm", "./here"], 125, "did you mean 'rdpmc'"),
        (["-o", ".", "./here"], 125, "not a recording"),
        (["-o", "", "./here"], 125, "empty"),
    ],
)
def test_what_cannot_start_leaves_both_recordings(command, status, message):
    script("here", "touch ran")
    script("lost", "#!/no/such/shell\n")
    script("dos", "#!/bin/sh\r\n")
    script("data", "", 0o644)
    succeed(*RUN, "true", "first")
    succeed(*RUN, "true", "second")
    result = run(PERFREGION, "run", *command)
    assert (result.returncode, message in result.stderr) == (status, True), result.stderr
    assert (Report(f"{OUT}.old")["command"][1], Report(OUT)["command"][1]) == ("first", "second")
    assert not Path("ran").exists()


def test_a_failure_that_only_exec_shows_brings_the_recording_back():
    succeed(*RUN, "true")
    result = run(*RUN, script("garbage", "\x7fELF\0"))
    assert (result.returncode, "Exec format error" in result.stderr) == (126, True)
    assert Report(OUT)["command"] == ["true"]


def test_a_flag_wins_over_its_variable():
    bad = {"PERFREGION_MODE": "nonsense", "PERFREGION_EVENTS": "nonsense", "PERFREGION_OUTPUT": "variable"}
    succeed(*RUN, "-m", "read", "-o", "flag", build("one_region.c"), env=bad)
    assert Report("flag").region("work")["calls"] == 1
    assert "PERFREGION_MODE" in run(*RUN, "true", env=bad).stderr
    assert not Path("variable").exists()
    succeed(*RUN, "-m", "read", "true", env=bad)
    assert Report("variable")["command"] == ["true"]


def test_a_relative_output_survives_chdir_and_the_live_folder_goes():
    succeed(*RUN, "-o", "a/b/", "sh", "-c", 'cd / && exec "$0"', build("one_region.c"))
    assert not live_folder(Path("a/b")).parent.exists()
    assert Report("a/b").region("work")["calls"] == 1


def test_a_program_that_removes_the_recording_is_still_reported():
    succeed(*RUN, "sh", "-c", f'"$0" && rm -r {OUT}', build("one_region.c"))
    assert Report(OUT).region("work")["calls"] == 1


def test_runs_that_overlap_each_report_their_own():
    names = ["first", "second", "third"]
    launchers = []
    for name in names:
        launchers.append(start(*RUN, "sh", "-c", 'echo; read -r _; "$0" "$1"', build("one_region.c"), name))
        launchers[-1].stdout.readline()
    for launcher in launchers:
        assert finish(launcher, "\n").returncode == 0
    (rescued,) = set(Path().glob(f"{OUT}.*")) - {Path(f"{OUT}.old")}
    assert [Report(folder).paths for folder in (rescued, f"{OUT}.old", OUT)] == [{(name,)} for name in names]
    assert str(rescued) in Report(rescued).warnings("moved")[0]


def test_runs_that_start_together_all_run():
    launchers = [start(*RUN, "echo", "ran") for _ in range(8)]
    assert [(result.returncode, result.stdout) for result in map(finish, launchers)] == [(0, "ran\n")] * 8


def test_the_live_folder_is_private(public_directory, unprivileged):
    look = 'live=$(sed -n s/^live=//p perfregion-out/manifest); stat -c %a "$live/.." "$live"'
    assert succeed(*unprivileged, "bin/perfregion", *RUN[1:], "sh", "-c", look).stdout.split() == [
        "700",
        "700",
    ]


def test_roots_children_may_drop_privileges(public_directory, unprivileged):
    if not unprivileged:
        pytest.skip("needs root")
    shutil.copy(build("one_region.c"), "app")
    succeed("bin/perfregion", *RUN[1:], *unprivileged, "./app")
    assert Report(OUT).region("work")["calls"] == 1


def in_mount_namespace(commands, *arguments):
    need(run("unshare", "-rm", "true").returncode == 0, "user namespaces")
    return succeed("unshare", "-rm", "sh", "-ec", commands, "sh", *arguments)


def test_a_nearly_full_tmpfs_is_not_used():
    in_mount_namespace('mount -t tmpfs -o size=1m none /dev/shm; "$@"', *RUN, build("one_region.c"))
    assert "live=" not in (OUT / "manifest").read_text()
    assert Report(OUT).region("work")["calls"] == 1


def test_an_output_that_is_a_mount_point_is_rotated():
    OUT.mkdir()
    in_mount_namespace(f'mount -t tmpfs none {OUT}; "$@" first; "$@" second', *RUN, build("one_region.c"))
    assert Report(f"{OUT}.old").paths == {("first",)}


def test_a_static_interpreter_is_named():
    shutil.copy(build("one_region.c", "-static"), "interpreter")
    for line in (f"#!{Path.cwd()}/interpreter", "#!/usr/bin/env interpreter"):
        succeed(*RUN, script("app", line), env={"PATH": f"{Path.cwd()}:{os.environ['PATH']}"})
        assert "interpreter of './app'" in Report(OUT).warnings("whole-process")[0]


def test_what_only_looks_unloadable_gets_no_warning():
    shutil.copy(build("one_region.c"), "own")
    Path("own").chmod(0o755 | stat.S_ISUID)
    (loader,) = {word for word in Path("/proc/self/maps").read_text().split() if "/ld-linux" in word}
    for command in (["./own"], [loader, "./own"], [sys.executable, "-c", ""]):
        succeed(*RUN, *command)
        assert Report(OUT).warnings("whole-process") + Report(OUT).warnings("setuid") == []


def test_the_library_is_found_through_a_link_and_missed_clearly():
    Path("link").symlink_to(PERFREGION)
    succeed("./link", *RUN[1:], "true")
    shutil.copy(PERFREGION, "alone")
    result = run("./alone", *RUN[1:], "true")
    assert (result.returncode, "lib/libperfregion.so" in result.stderr) == (125, True)
