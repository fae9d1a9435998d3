"""What a hook costs and how right its counts are, in instructions on the model."""

import pytest
from harness import ROOT, build, succeed
from hook_cases import KNOWN, KNOWN_FUNCTIONS, check_known_functions
from machines import MODELS, model, on
from test_figures import FOUR_EVENTS


@on(MODELS)
def test_known_functions(machine):
    program = KNOWN_FUNCTIONS.install(".", "-fcf-protection=none")
    report = machine.profile(program, events=FOUR_EVENTS, settings={"function": list(KNOWN)}).report
    assert report["mode"] == machine.mode
    check_known_functions(report)


@pytest.mark.slow
def test_a_function_reached_through_the_got():
    program = build("hooks/uses_libc.c", "-fno-builtin")
    alone, around = (
        model()
        .profile(program, settings={"function": functions, "skip": 1})
        .report.count("work", "instructions")
        for functions in ("work", "work;memcpy")
    )
    assert around["value"] == pytest.approx(alone["value"], abs=4 * 49)


@pytest.mark.parametrize(
    ("flag", "settings", "most"),
    [("-DHOOKED_CALLS", {}, 450), ("-DARGUMENT=100", {"split": "arg1:log2"}, 600)],
    ids=["plain", "split"],
)
def test_whole_cost_of_a_hooked_call(flag, settings, most):
    program = build(ROOT / "bench/pair_cost.c", flag)
    result = model().profile(program, events=FOUR_EVENTS, settings={"function": ["hooked"]} | settings)
    assert sum(region["calls"] for region in result.report["regions"]) == 60
    plain = succeed(*model().prefix, program)
    assert 20 < float(result.stdout) - float(plain.stdout) <= most
