"""The ways to count: a modelled PMU, the host's software events, and real counters."""

from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from harness import LIBRARY, PERFREGION, STEPPMU, check_status, countable, need, run
from reports import Report

MODES = ("rdpmc", "read", "ioctl")
RECORDING = Path("recording")  # in the test's own working directory
# Of pipeline.c's loops on a CPU that the model plays: retiring, bad speculation, front end and back end.
CYCLES_OF_A_ROUND = {
    "adds": (10, 0, 4, 0),
    "guesses": (4.5, 40, 4, 4),
    "jumps": (6, 0, 16, 0),
    "misses": (4, 0, 4, 21),
}


@dataclass(frozen=True)
class Machine:
    kind: str
    mode: str
    event: str = "instructions"
    unit: int = 100  # what one unit of work.h counts
    slack: int = 4  # the error allowed for each call
    model_options: tuple = ()

    def __str__(self):
        return f"{self.kind}-{self.mode}"

    def having(self, *model_options):
        return replace(self, model_options=model_options)

    def counting(self, event):
        return replace(self, event=event)

    def require(self):
        if self.kind == "hardware" and "hardware" not in countable():
            pytest.skip("needs a PMU")
        if self.kind == "hardware" and self.mode == "rdpmc" and "rdpmc" not in countable():
            pytest.skip("needs one core type, and counters that user space may read")
        need("software" in countable(), "perf_event_open: sysctl kernel.perf_event_paranoid=2")
        need(self.kind != "model" or STEPPMU.exists(), "steppmu")
        return self

    @property
    def prefix(self):
        if self.kind != "model":
            return []
        # LeakSanitizer traces its own process, which a traced process cannot do.
        return [STEPPMU, *self.model_options, "--", "env", "LSAN_OPTIONS=detect_leaks=0"]

    def command(self, *program, events=None, inside=(), launcher=PERFREGION, settings=None):
        """`inside` is a command, such as prlimit, that runs the launcher. No events means the defaults.

        `settings` has further options by their long names, with a list for one that is repeated.
        """
        self.require()
        events = self.event if events is None else events
        options = ["-m", self.mode, "-o", RECORDING, *(["-e", events] if events else [])]
        for name, values in (settings or {}).items():
            options += [f"--{name}={value}" for value in (values if isinstance(values, list) else [values])]
        return [*self.prefix, *inside, launcher, "run", *options, "--", *program]

    def profile(self, *program, status=0, env=None, **options):
        """Runs a program under `perfregion run`. The result has the recording's `report`."""
        return with_report(run(*self.command(*program, **options), env=env), status)

    def preloaded(self, *program, output=RECORDING):
        """The command that runs a program with a bare LD_PRELOAD."""
        self.require()
        settings = {"EVENTS": self.event, "MODE": self.mode, "OUTPUT": output}
        variables = [f"PERFREGION_{key}={value}" for key, value in settings.items()]
        return [*self.prefix, "env", f"LD_PRELOAD={LIBRARY}", *variables, *program]

    def check(self, region, units, calls=1, inner_calls=0):
        """Asserts that `calls` calls did `units` of work in all, around `inner_calls` calls of others."""
        count = region["counts"][self.event]
        assert (region["calls"], count["status"]) == (calls, "measured"), region
        allowed = self.slack * (calls + inner_calls)
        assert count["value"] == pytest.approx(units * self.unit, abs=allowed), region


def with_report(result, status=0):
    check_status(result, status)
    result.report = Report(RECORDING)
    return result


def model(mode="rdpmc", *options):
    return Machine("model", mode).having(*options)


def host(mode="read"):
    return Machine("host", mode, event="page-faults", unit=1, slack=0)


def hardware(mode):
    # Many x86 CPUs count an instruction more for each page fault and each interrupt.
    return Machine("hardware", mode, slack=64)


MODELS = [model(mode) for mode in MODES]
HOSTS = [host("mapped"), host("read"), host("ioctl")]
HARDWARE = [hardware(mode) for mode in MODES]


def on(machines):
    """Runs a test once on each of `machines`."""
    return pytest.mark.parametrize("machine", machines, ids=str)


on_every_machine = on(MODELS + HOSTS + HARDWARE)
# For programs too long to step through.
at_full_speed = on(HOSTS + HARDWARE)
