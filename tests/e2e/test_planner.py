"""The planner works outside the program, which sees nothing of it."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from harness import LIBRARY, PERFREGION, PLANNER, build, finish, need, start, succeed, wait_until
from hook_cases import calls_at
from machines import RECORDING, host, model, on
from reports import Report

HOOK = {"function": "adler32"}


def loads_later():
    return build("planning/loads_later.c")


def copy_with_planner(script):
    """A copy of the product whose planner is a shell script, or is missing. Returns its command."""
    for file in (PERFREGION, LIBRARY):
        Path(file.parent.name).mkdir()
        shutil.copy(file, file.parent.name)
    if script is not None:
        planner = Path("lib", PLANNER.name)
        planner.write_text(f"#!/bin/sh\n{script}\n")
        planner.chmod(0o755)
    return Path("bin/perfregion").resolve()


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1].startswith("Z")
    except OSError:
        return True


@on([host("auto"), model("auto")])
def test_the_program_sees_no_child_signal_or_descriptor(machine):
    result = machine.profile(loads_later(), settings=HOOK)
    assert result.stdout == succeed(loads_later()).stdout
    assert "0 signals, no child 1" in result.stdout
    assert calls_at(result.report, "adler32") == 5


def test_a_library_loaded_later_is_hooked_under_the_simulator():
    need(shutil.which("valgrind"), "valgrind")
    command = [PERFREGION, "run", "-m", "simulate", "-o", RECORDING, "-f", "adler32", loads_later()]
    assert succeed(*command).stdout == succeed(loads_later()).stdout
    assert calls_at(Report(RECORDING), "adler32") == 5


def test_a_bare_preload_plans_through_a_link_to_the_library():
    Path("link.so").symlink_to(LIBRARY)
    settings = {"LD_PRELOAD": Path("link.so").absolute(), "PERFREGION_FUNCTION": "adler32"}
    succeed(loads_later(), env=settings | {"PERFREGION_OUTPUT": RECORDING})
    assert calls_at(Report(RECORDING), "adler32") == 5


def test_a_daemon_plans_after_the_launcher_has_ended():
    go = Path("go").absolute()
    succeed(*host().command(loads_later(), go, settings=HOOK))
    go.touch()
    wait_until(lambda: not go.exists())
    report = Report(RECORDING)
    assert calls_at(report, "adler32") == 5
    assert not report.warnings("no-match")


def test_only_our_library_and_glibc_join_the_loaded_objects():
    def objects(maps):
        return set(re.findall(r"/([^/\s]+\.so[.\d]*)$", maps, re.MULTILINE))

    program = ("cat", "/proc/self/maps")
    hooked = host().profile(*program, settings={"function": "*"})
    assert calls_at(hooked.report, "*read") > 0
    glibc = {"libdl.so.2", "libpthread.so.0"}  # part of libc.so.6 only from 2.34
    assert objects(hooked.stdout) - objects(succeed(*program).stdout) - glibc == {LIBRARY.name}


def test_children_plan_once_and_the_plans_end_with_the_run():
    log = Path("log").absolute()
    launcher = copy_with_planner(f"echo >> {log}; exec {PLANNER}")
    cache = f"/tmp/perfregion-plans-{os.geteuid()}"
    listing = f'echo {cache}/$(echo "$PERFREGION_RUN" | grep -oE "^[0-9a-f]+")/*'

    def times_planned(children):
        log.write_text("")
        script = f"{loads_later()} > /dev/null;" * children + listing
        result = host().profile("sh", "-c", script, settings=HOOK, launcher=launcher)
        assert calls_at(result.report, "adler32") == 5 * children
        plans = result.stdout.split()
        assert len(plans) > 1
        assert not Path(plans[0]).parent.exists()
        return len(log.read_text())

    assert times_planned(30) == times_planned(1) > 0


def test_a_file_that_is_replaced_during_the_run_is_planned_again():
    sources = ["int f(int x) { return x * 3 + 100000; }", "int g(int x) { return x * 7 + 200000; }"]
    for name, source in zip("fg", sources, strict=True):
        main = f"{source}\nint main(void) {{ return {name}(1) == 0; }}"
        succeed("gcc", "-xc", "-", "-o", name, stdin=main)
    script = "cp f app && ./app && cat g > app && ./app"
    report = host().profile("sh", "-c", script, settings={"function": ["f", "g"]}).report
    assert (calls_at(report, "f"), calls_at(report, "g")) == (1, 1)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "must lie beside"),
        ("kill -SEGV $$", "failed or was killed"),
        ("printf %0999d 0", "another release"),
    ],
)
def test_with_no_plan_the_program_runs_on_and_the_report_says_so(script, cause):
    result = host().profile(loads_later(), settings=HOOK, launcher=copy_with_planner(script))
    assert result.stdout == succeed(loads_later()).stdout
    assert any("libz.so" in warning and cause in warning for warning in result.report.warnings("refused"))


def test_sigterm_ends_the_program_and_the_planner_while_it_plans():
    pid = Path("pid").absolute()
    copy_with_planner(f"echo $$ > {pid}.new; /bin/mv {pid}.new {pid}; exec /bin/sleep 1000")
    settings = {"LD_PRELOAD": Path("lib", LIBRARY.name).absolute(), "PERFREGION_FUNCTION": "adler32"}
    program = start(loads_later(), env=settings)
    wait_until(pid.exists)
    program.terminate()
    assert finish(program).returncode == -signal.SIGTERM
    wait_until(lambda: has_ended(int(pid.read_text())))


def test_hooks_work_under_a_debugger():
    need(shutil.which("gdb"), "gdb")
    settings = [f"LD_PRELOAD={LIBRARY}", "PERFREGION_FUNCTION=adler32", f"PERFREGION_OUTPUT={RECORDING}"]
    steps = ["set debuginfod enabled off", f"set exec-wrapper env {' '.join(settings)}", "run"]
    options = [word for step in steps for word in ("-ex", step)]
    assert "exited normally" in succeed("gdb", "-nx", "-batch", *options, loads_later()).stdout
    assert calls_at(Report(RECORDING), "adler32") == 5


def interrupted(how):
    """The planner waits, at that one library, until the program has interrupted it."""
    source = "int ready; __attribute__((constructor)) static void start(void) { ready = 1; }"
    succeed("gcc", "-xc", "-", "-shared", "-fPIC", "-o", "libready.so", stdin=source)
    wait = "touch planning; while [ -e planning ]; do sleep 0.01; done; sleep 0.1"
    script = (
        f"PATH=/usr/bin:/bin; cat > request; grep -q libready request && {{ {wait}; }}; {PLANNER} < request"
    )
    program = build("planning/interrupted.c")
    return host("auto").profile(
        program, how, settings={"function": "work"}, launcher=copy_with_planner(script)
    )


@pytest.mark.parametrize(("how", "calls"), [("cold", 5), ("warm", 6)])
def test_a_handler_runs_on_its_own_stack_and_is_counted_while_we_plan(how, calls):
    result = interrupted(how)
    assert result.stdout == "on its own stack 1\n"
    assert calls_at(result.report, "work") == calls


def test_a_child_that_is_forked_while_we_plan_gets_a_library_that_is_ready():
    assert interrupted("fork").stdout == "ready 1\n"


def test_a_process_that_dropped_its_privileges_says_what_it_matched(public_directory, unprivileged):
    shutil.copy(loads_later(), "program")
    launcher = public_directory / "bin/perfregion"
    report = host().profile(*unprivileged, "./program", settings=HOOK, launcher=launcher).report
    assert calls_at(report, "adler32") == 5
    assert not report.warnings("no-match") + report.warnings("partly-hooked")


def test_a_library_that_does_not_announce_itself_is_named():
    source = "unsigned long adler32(unsigned long sum) { return sum * 3 + 100000; }"
    succeed("gcc", "-xc", "-", "-shared", "-fPIC", "-nostartfiles", "-o", "libz.so.1", stdin=source)
    report = host().profile("env", "LD_LIBRARY_PATH=.", loads_later(), settings=HOOK).report
    assert any(
        "libz.so.1" in warning and "-nostartfiles" in warning for warning in report.warnings("refused")
    )
