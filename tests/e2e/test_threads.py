"""Threads and signal handlers, beyond the plain cases in scenarios.py."""

import pytest
from harness import build
from machines import HARDWARE, HOSTS, MODELS, RECORDING, host, on, on_every_machine
from reports import UNCOUNTED


def test_per_thread_report_shows_names_ids_and_imbalance():
    result = host().profile(build("pthreads.c"))
    table = result.report.text("--per-thread")
    for word in [*result.stdout.split(), "worker-1", "worker-4"]:
        assert word in table
    assert "imbalance" in table.lower()
    assert "own thread" in result.report.text()


@on_every_machine
def test_short_lived_threads_leave_nothing_behind(machine):
    threads = 30 if machine in MODELS else 10_000
    report = machine.profile(build("short_threads.c"), threads).report
    machine.check(report.region("brief"), threads, calls=threads)
    assert report.region("brief")["threads"] == threads
    assert len(list(RECORDING.iterdir())) < 5


@on_every_machine
def test_markers_before_our_constructor_and_after_our_destructor(machine):
    library = build("early_library.c", "-shared", "-fPIC")
    report = machine.profile(build("one_region.c", "-Wl,--no-as-needed", library)).report
    for name, units in {"constructor": 3, "work": 10, "destructor": 4}.items():
        machine.check(report.region(name), units)


INTERRUPTING_PAIR = 1600  # instructions, at most, on the slow path; ioctl mode takes about 1,500


def check_interrupted_markers(machine, result):
    loops, signals = map(int, result.stdout.split())
    handlers = result.report.named("handler")
    assert sum(region["calls"] for region in handlers) == signals
    for region in handlers:
        if region["counts"][machine.event]["status"] not in (*UNCOUNTED, "partial"):
            machine.check(region, region["calls"], calls=region["calls"])
    assert result.report.warnings("unbalanced") == []

    # A handler that runs inside the loop's region adds its unit, and its calls of mmap and munmap. One that
    # interrupts a marker there adds its own markers too, as the warning says.
    loop = result.report.region("loop")
    own = 33 if machine.event == "instructions" else 0
    assert (loop["calls"], loop["unfinished"]) == (loops, 0)
    assert loops * (own - machine.slack) <= loop["counts"][machine.event]["value"]
    interrupted = result.report.warnings("signal-handler") and machine.event == "instructions"
    for_each_signal = 2 * machine.unit + (INTERRUPTING_PAIR if interrupted else 0)
    assert loop["counts"][machine.event]["value"] <= loops * (own + machine.slack) + signals * for_each_signal


@on(HOSTS + HARDWARE)
def test_a_timers_handler_interrupts_markers(machine):
    check_interrupted_markers(machine, machine.profile(build("signal_handler.c"), 1000, "timer"))


@on(MODELS)
@pytest.mark.parametrize("period", [13, pytest.param(1, marks=pytest.mark.slow)])
def test_a_handler_interrupts_markers_at_any_instruction(machine, period):
    machine = machine.having("--signal-every", period)
    check_interrupted_markers(machine, machine.profile(build("signal_handler.c"), 200))
