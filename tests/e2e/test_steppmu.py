"""The model itself, since most other tests trust it."""

from harness import build, succeed
from machines import model


def own_counts(*options):
    machine = model("rdpmc", *options).require()
    # libc's string functions take other paths when the stack lies elsewhere in its page.
    program = ["setarch", "--addr-no-randomize", build("own_counters.c", "-static"), "hardware"]
    return succeed(*machine.prefix, *program).stdout.split()


def test_interpreting_gives_what_single_steps_give():
    stepped = own_counts("--step-all")
    _, page_faults, instructions, _, _ = map(int, stepped)
    assert page_faults == 64
    assert instructions > 50_000
    assert own_counts() == stepped


def test_context_switches_change_no_count():
    assert own_counts("--switch-every", 1009) == own_counts()
